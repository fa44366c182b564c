import type { TargetedSubmitEvent, VNode } from "preact";
import { useState } from "preact/hooks";
import type { ViewContext } from "../../client/view/view.ts";
import type { FieldDescription, FieldDescriptions } from "../../room/abi/description.ts";
import { axesOf } from "../../room/engine/schema.ts";
import { messageOf } from "../../room/errors.ts";

function FieldInputs({ name, field }: { name: string; field: FieldDescription }): VNode {
  const { type, min, max, maxLength } = field;
  const numeric = {
    min: min?.toString(),
    max: max?.toString(),
    step: type === "int" ? 1 : "any",
    required: true,
  };
  if (type === "vec2" || type === "vec3") {
    return (
      <>
        {(axesOf(type) ?? []).map((axis) => (
          <label key={axis}>
            {name}.{axis}
            <input
              type="number"
              name={`${name}.${axis}`}
              defaultValue={Object(field.default)[axis]}
              {...numeric}
            />
          </label>
        ))}
      </>
    );
  }
  const text = type === "json" ? JSON.stringify(field.default) : String(field.default);
  const inputs = {
    number: <input type="number" name={name} defaultValue={text} {...numeric} />,
    bigint: <input name={name} defaultValue={text} inputMode="numeric" pattern="-?\d+" required />,
    boolean: <input type="checkbox" name={name} defaultChecked={field.default === true} />,
    string: <input name={name} defaultValue={text} maxLength={maxLength} />,
  };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: each of `inputs` is one.
    <label>
      {name}
      {inputs[type === "int" ? "number" : type === "json" ? "string" : type]}
    </label>
  );
}

function readField(form: FormData, name: string, { type }: FieldDescription): unknown {
  const text = String(form.get(name));
  if (type === "vec2" || type === "vec3") {
    return Object.fromEntries(
      (axesOf(type) ?? []).map((axis) => [axis, Number(form.get(`${name}.${axis}`))]),
    );
  }
  if (type === "boolean") return form.has(name);
  if (type === "bigint") return BigInt(text);
  if (type === "json") return JSON.parse(text);
  return type === "string" ? text : Number(text);
}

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
      const values = Object.entries(fields).map(([name, field]) => [name, readField(form, name, field)]);
      send({ ...Object.fromEntries(values), type });
      setError(undefined);
    } catch (thrown) {
      setError(messageOf(thrown));
    }
  };
  return (
    <form aria-label={type} onSubmit={submit}>
      {Object.entries(fields).map(([name, field]) => (
        <FieldInputs key={name} name={name} field={field} />
      ))}
      <button type="submit" class="primary">
        {type}
      </button>
      {error && <p role="alert">{error}</p>}
    </form>
  );
}
