import node from "@astrojs/node";
import { defineConfig } from "astro/config";

// Without streaming, a page whose query fails is a 500, and not half a page.
export default defineConfig({ site: process.env.SITE_URL, output: "server", adapter: node({ mode: "standalone", experimentalDisableStreaming: true }) });
