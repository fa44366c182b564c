import { memorySink, observe } from "../../recorder/index.ts";
import { observedSandbox } from "../../recorder/sandbox.ts";
import { openRecording } from "../../room/recording/file.ts";

/** An observed session's recording, ready to replay. */
export async function openObserved(bytes: Uint8Array) {
  const { stream, manifest } = await openRecording(bytes);
  return { stream, manifest, sandbox: await observedSandbox(stream), live: false };
}

/** Records whatever `play` reports, at 30 Hz unless `options` says otherwise. */
export async function observed(options, play) {
  const sink = memorySink();
  const recorder = observe({ name: "rally", tickRate: 30, sink, ...options });
  await play(recorder);
  await recorder.close();
  return openObserved(sink.recording());
}
