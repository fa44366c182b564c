import { KB } from "./limits.ts";

/** Each is 1,024 of the one before. */
export const BYTE_UNITS = ["B", "KB", "MB", "GB", "TB"];

/** "812 B", "3.4 MB", "50 GB". */
export function formatBytes(bytes: number): string {
  const power = Math.max(
    0,
    BYTE_UNITS.findLastIndex((_, index) => bytes >= KB ** index),
  );
  const amount = bytes / KB ** power;
  return `${Number(amount.toFixed(amount < 100 ? 1 : 0))} ${BYTE_UNITS[power]}`;
}

/** "0:07", "12:30", "1:02:03". */
export function formatDuration(seconds: number): string {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const pad = (part: number): string => String(part).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

/** "1 tick", "1,200 ticks". */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? noun : plural}`;
}
