/// <reference path="./canvass.d.ts" />
//
//   canvass run NAME --demo                    on made-up answers, for free
//   canvass run NAME --args '{"grep": "FIXME"}'
//   canvass run NAME --resume last             after an edit, paying only for what it changed

// meta is read without running the script, so it holds only plain values.
export const meta = {
  name: 'NAME',
  description: 'Judge each marked line, and say which to deal with first',
  phases: [{ title: 'Judge' }, { title: 'Rank' }],
  budget: { agents: 50, usd: 2 }, // can only lower your own caps
}

// With a schema, an agent's answer is a checked object. Without, it is text.
const VERDICTS = {
  type: 'object',
  required: ['items'],
  properties: {
    items: {
      type: 'array',
      items: {
        type: 'object',
        required: ['file', 'problem'],
        properties: { file: { type: 'string' }, problem: { type: 'string' } },
      },
    },
  },
}

// select() and shard() use no model: they find the lines, and group the code around them.
const marker = args?.grep ?? 'TO[D]O'
const shards = await shard(await select({ grep: marker }))
log(`${shards.length} shards to judge`)

// pipeline() takes each item through its stages without waiting for the others.
// An agent that fails leaves null, and the run ends as incomplete.
phase('Judge')
const judged = await pipeline(shards, (part) =>
  agent(`Which of the lines that match /${marker}/ mark a real problem?\n\n${part.code}`, {
    label: part.files[0],
    schema: VERDICTS,
    cacheMode: 'independent', // free in later runs, until what the agent read has changed
  }),
)
const items = judged.filter(Boolean).flatMap((answer) => answer.items)
if (items.length === 0) return { items }

// What the script returns is printed as JSON.
phase('Rank')
return { items, advice: await agent(`Which of these should be dealt with first, and why?\n\n${JSON.stringify(items)}`) }
