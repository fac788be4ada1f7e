import astro from "eslint-plugin-astro";
import typescript from "typescript-eslint";

export default [{ ignores: [".astro/", "dist/", "src/api.ts"] }, ...typescript.configs.recommended, ...astro.configs.recommended];
