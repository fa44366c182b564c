import type { VNode } from "preact";
import type { FieldDescription, FieldDescriptions } from "../../room/abi/description.ts";
import { axesOf } from "../../room/engine/schema.ts";

function FieldInput({ name, field }: { name: string; field: FieldDescription }): VNode {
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

/** A form's controls for declared fields, which start at their defaults. */
export function FieldInputs({ fields }: { fields: FieldDescriptions }): VNode {
  return (
    <>
      {Object.entries(fields).map(([name, field]) => (
        <FieldInput key={name} name={name} field={field} />
      ))}
    </>
  );
}

/** The values in those controls. It throws if a `json` field's text is not JSON. */
export function readFields(form: FormData, fields: FieldDescriptions): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(fields).map(([name, field]) => [name, readField(form, name, field)]),
  );
}
