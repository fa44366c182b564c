import type { TargetedSubmitEvent, VNode } from "preact";
import { useState } from "preact/hooks";
import type { ViewContext } from "../../client/view/view.ts";
import type { FieldDescriptions } from "../../room/abi/description.ts";
import { messageOf } from "../../room/errors.ts";
import { FieldInputs, readFields } from "../ui/field-inputs.tsx";

interface InputFormProps {
  type: string;
  fields: FieldDescriptions;
  send: ViewContext["send"];
}

/** Sends one type of input, with whatever is typed into its fields. */
export function InputForm({ type, fields, send }: InputFormProps): VNode {
  const [error, setError] = useState<string>();
  const submit = (event: TargetedSubmitEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    try {
      send({ ...readFields(form, fields), type });
      setError(undefined);
    } catch (thrown) {
      setError(messageOf(thrown));
    }
  };
  return (
    <form aria-label={type} onSubmit={submit}>
      <FieldInputs fields={fields} />
      <button type="submit" class="primary">
        {type}
      </button>
      {error && <p role="alert">{error}</p>}
    </form>
  );
}
