import { refused } from "./refuse.ts";

const LOCALE = "en-US";
const ENGLISH = /^en(-US)?$/i;

/** The host's own locale is never used. Other ones are refused: engines carry different data for them, or none. */
function localeFor(name: string, asked: unknown): string {
  const [first] = [asked].flat();
  if (first === undefined || ENGLISH.test(String(first))) return LOCALE;
  return refused(`${name} with the locale "${first}"`, `games run in ${LOCALE}; translate in the view`)();
}

type Method = (this: unknown, ...args: unknown[]) => unknown;

/** A method that takes locales as its argument number `position`. */
export function pinnedLocale(position: number): (native: Method) => Method {
  return (native) =>
    function (...args) {
      args[position] = localeFor(native.name, args[position]);
      return native.apply(this, args);
    };
}

function pinnedService(name: "Collator" | "NumberFormat" | "PluralRules" | "ListFormat"): unknown {
  function service(locales: unknown, options: unknown): unknown {
    return Reflect.construct(Intl[name], [localeFor(`Intl.${name}`, locales), options]);
  }
  return Object.assign(service, { prototype: Intl[name].prototype });
}

/** An `Intl` with the services that agree between engines. */
export function pinnedIntl(): Record<string, unknown> {
  const advice = "its results differ between engines; format text in the view";
  const others = [
    "DateTimeFormat",
    "DisplayNames",
    "DurationFormat",
    "Locale",
    "RelativeTimeFormat",
    "Segmenter",
  ];
  const pinned = ["Collator", "NumberFormat", "PluralRules", "ListFormat"] as const;
  return Object.fromEntries([
    ...others.map((name) => [name, refused(`Intl.${name}`, advice)]),
    ...pinned.map((name) => [name, pinnedService(name)]),
  ]);
}
