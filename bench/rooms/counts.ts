/** The operations that the cost benchmark counts, each at zero. */
export function noCounts() {
  return {
    socketMessages: 0,
    objectRequests: 0,
    /** Rows written or deleted, and alarms set, by the room and the lobby. */
    objectRows: 0,
    sandboxRequests: 0,
    r2Writes: 0,
    r2Reads: 0,
    queueMessages: 0,
    /** Transactions that wrote anything. */
    d1Writes: 0,
    d1Statements: 0,
    d1RowsWritten: 0,
    d1RowsRead: 0,
  };
}

export type Counts = ReturnType<typeof noCounts>;
