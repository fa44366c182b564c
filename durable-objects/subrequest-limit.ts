/** Whether an error, or any cause of it, says that this invocation has made all the subrequests it may. */
export function isSubrequestLimit(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return /too many (subrequests|api requests)/i.test(error.message) || isSubrequestLimit(error.cause);
}
