import { defineConfig } from "vite";

export default defineConfig({
  define: { TICKREEL_URL: JSON.stringify(process.env.TICKREEL_URL ?? "http://localhost:8787") },
});
