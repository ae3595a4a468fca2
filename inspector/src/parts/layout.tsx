// The boxes that all views are made of.
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";
import { percent } from "../words";

interface Parent {
  children?: ComponentChildren;
}

export const classes = (...names: (string | false | undefined)[]) => names.filter(Boolean).join(" ");

interface CardProperties extends Parent {
  title: string;
  /** A sentence for someone who meets the idea for the first time. */
  about?: ComponentChildren;
  aside?: ComponentChildren;
  class?: string;
}

export const Card = (card: CardProperties) => (
  <section class={classes("card", card.class)} aria-label={card.title}>
    <header>
      <h2>{card.title}</h2>
      {card.aside && <div class="aside">{card.aside}</div>}
    </header>
    {card.about && <p class="about">{card.about}</p>}
    {card.children}
  </section>
);

export const Empty = ({ children }: Parent) => <p class="empty">{children}</p>;

export const Tag = ({ tone, children }: Parent & { tone?: string }) => (
  <span class={classes("tag", tone)}>{children}</span>
);

/** Labelled figures in a row. Those without a value are skipped. */
export const Facts = ({ facts }: { facts: Record<string, ComponentChildren> }) => (
  <dl class="facts">
    {Object.entries(facts).map(
      ([label, value]) =>
        value !== undefined &&
        value !== false && (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ),
    )}
  </dl>
);

export const Meter = ({ part, whole, tone }: { part: number; whole: number; tone?: string }) => (
  <span class={classes("meter", tone)} aria-hidden="true">
    {part > 0 && <span style={{ width: `${Math.min((100 * part) / whole, 100)}%` }} />}
  </span>
);

export interface Bar {
  label: ComponentChildren;
  value: number;
  text: string;
  whole?: number;
  tone?: string;
}

/** Without a `whole`, the longest bar fills the width. */
export function Bars({ bars, whole }: { bars: Bar[]; whole?: number }) {
  const longest = Math.max(...bars.map(bar => bar.value));
  return (
    <dl class="bars">
      {bars.map(bar => (
        <div>
          <dt>{bar.label}</dt>
          <dd>
            <Meter part={bar.value} whole={bar.whole ?? whole ?? longest} tone={bar.tone} />
            <span class="number">
              {bar.text} {whole !== undefined && <small>{percent(bar.value, whole)}</small>}
            </span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

interface ChoiceProperties<Option> {
  label: string;
  options: readonly Option[];
  value: Option;
  onChange: (option: Option) => void;
}

export const Choice = <Option extends string>({ label, options, value, onChange }: ChoiceProperties<Option>) => (
  <div class="choice" role="group" aria-label={label}>
    {options.map(option => (
      <button aria-pressed={option === value} onClick={() => onChange(option)}>
        {option}
      </button>
    ))}
  </div>
);

/** A search box, and the items whose text holds what was typed. */
export function useSearch<Item>(label: string, items: readonly Item[], textOf: (item: Item) => string) {
  const [typed, setTyped] = useState("");
  const wanted = typed.trim().toLowerCase();
  const found = useMemo(
    () => (wanted ? items.filter(item => textOf(item).toLowerCase().includes(wanted)) : items),
    [items, wanted],
  );
  const box = (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={typed}
      onInput={event => setTyped(event.currentTarget.value)}
    />
  );
  return [found, box] as const;
}
