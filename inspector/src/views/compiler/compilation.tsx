// One compilation: what it inlined, and its machine code.
import { useLoaded } from "../../parts/hooks";
import { Card, Empty, Tag } from "../../parts/layout";
import { MethodLink } from "../../parts/links";
import { Table } from "../../parts/table";
import type { Compilation, MachineCode } from "../../recording/format";
import { methodName, sourceLineOf } from "../../recording/names";
import { readPart } from "../../recording/parts";
import { selection } from "../../state/selection";
import { bytes, hexadecimal } from "../../words";

export const Inlining = ({ compilation: { id, inlined = [] } }: { compilation: Compilation }) => (
  <Card
    title={`Calls in compilation ${id}`}
    about="Inlining puts a method's body in place of its call, so that both are optimized as one."
  >
    <Table
      key={id}
      rows={inlined}
      empty="No decision on inlining was recorded."
      isSelected={call => call.method === selection.value.method}
      columns={[
        {
          title: "Call",
          cell: ({ method, depth }) => (
            <span class="nested" style={{ "--depth": Math.min(depth - (inlined[0]?.depth ?? 0), 10) }}>
              <MethodLink id={method} />
            </span>
          ),
        },
        { title: "At", class: "whole quiet", cell: call => `pc ${call.bci}` },
        {
          title: "Decision",
          cell: call => (
            <>
              <Tag tone={call.inlined ? "good" : undefined}>{call.inlined ? "inlined" : "called"}</Tag>{" "}
              {call.verdict.replace(/^inline\b/, "")}
            </>
          ),
        },
      ]}
    />
  </Card>
);

export function Assembly({ compilation: { id, code, address, size } }: { compilation: Compilation }) {
  const part = useLoaded(async () => (code === undefined ? [] : readPart<MachineCode[]>(`code/${code}`)), [code]);
  const lines = part?.find(listing => listing.id === id)?.lines;
  return (
    <Card
      title={`Machine code of compilation ${id}`}
      class="assembly"
      aside={size !== undefined && `${bytes(size)} at ${hexadecimal(address ?? 0)}`}
    >
      {code === undefined ? (
        <Empty>Its machine code was not recorded.</Empty>
      ) : (
        <div class="code" tabIndex={0}>
          {lines?.map(([offset, text, site]) => (
            <div>
              <span class="gutter">{offset.toString(16).toUpperCase()}</span>
              {text.replace(/0x0{4,}(?=\w)/, "0x").padEnd(site ? 32 : 0)}
              {site && (
                <span class="comment">{`  ; ${methodName(site.method)}${site.line ? `:${site.line}` : ""}  ${sourceLineOf(site) ?? ""}`}</span>
              )}
            </div>
          ))}
        </div>
      )}
    </Card>
  );
}
