import { writeFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import { workerdPath } from "../cli/platform/miniflare.ts";
import { withTuning } from "../cli/platform/tuning.ts";

/* For scripts/workerd: copies workerd's config from stdin to the file that is named, tuned, and prints workerd's path. */

const [, , file = ""] = process.argv;
await writeFile(file, withTuning(await buffer(process.stdin)));
process.stdout.write(workerdPath());
