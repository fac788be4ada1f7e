import type { APIRoute } from "astro";
import { search } from "../lists.ts";

export const GET: APIRoute = async ({ url, locals }) => Response.json(await search(url, locals, 5));
