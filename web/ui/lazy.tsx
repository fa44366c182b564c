import { type FunctionComponent, h } from "preact";
import { useAnswer } from "../use-answer.ts";
import { ErrorNotice } from "./notice.tsx";

/** A component whose code is fetched when it is first drawn. `what` names it if that fails. */
export function lazy<Props extends object>(
  what: string,
  load: () => Promise<FunctionComponent<Props>>,
): FunctionComponent<Props> {
  return (props) => {
    const { value, error } = useAnswer(load, []);
    if (value) return h(value, props);
    return error ? <ErrorNotice title={`Could not load ${what}`} error={error} /> : null;
  };
}
