import type { Page } from "playwright-core";

/** DuckDB takes a while to start on a busy machine. */
const timeout = 90_000;

/** The SQL tab's answer, once it has one: its table's rows as text by column, or its error. */
export async function answerOn(page: Page) {
  await page.locator(".sql-bar, .error-text").waitFor({ timeout });
  return page.locator(".sql").evaluate((tool) => {
    const [names = [], ...rows] = Array.from(tool.querySelectorAll("tr"), ({ cells }) =>
      Array.from(cells, (cell) => cell.textContent),
    );
    return {
      rows: rows.map((row) => Object.fromEntries(names.map((name, index) => [name, row[index]]))),
      error: tool.querySelector(".error-text")?.textContent,
    };
  });
}

/** Types a query in the SQL tab and runs it. */
export async function askViewer(page: Page, query: string) {
  const editor = page.getByRole("textbox", { name: "Query" });
  await editor.fill(query);
  await editor.press("Control+Enter");
  return answerOn(page);
}
