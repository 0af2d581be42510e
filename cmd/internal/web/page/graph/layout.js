// Places agents in columns, each to the right of all that it builds on, and groups a column by phase.
// A small group is a stack of cards, and a large one a grid of cells. Columns and groups are folded
// past a limit, so the number of elements is bounded however many agents there are.

const MAX_COLUMNS = 24
const MAX_GROUPS = 6 // in a column
const MAX_CARDS = 12 // in a column
const ORDERED_PHASES = 8 // up to this many are taken to follow each other

const CARD = { width: 216, height: 48, gap: 6 }
export const CARD_LETTERS = 24 // about as many as fit
const GROUP = { head: 34, padding: 8, gap: 16 }
const COLUMN_GAP = 64
const MARGIN = 24

// layOut returns the groups, the edges between anchors, and placeOf(number). An anchor is an agent's
// card, or else its group.
export function layOut(agents, skipped) {
  const columns = columnsOf(agents.slice(skipped)).map(groupsOf)
  const groupOf = [], indexOf = []
  const placeOf = (number) => placeIn(groupOf[number], indexOf[number])
  const anchorOf = (number) => groupOf[number].cards?.[indexOf[number]] ?? groupOf[number]

  for (const groups of columns) groups.forEach(measure)
  const heightOf = (groups) => groups.reduce((sum, group) => sum + group.height + GROUP.gap, -GROUP.gap)
  const height = Math.max(...columns.map(heightOf))
  let x = MARGIN
  for (const groups of columns) {
    let y = MARGIN + Math.round((height - heightOf(groups)) / 2)
    for (const group of groups) {
      Object.assign(group, { x, y })
      if (!group.cell) {
        const level = ({ needs }) => (groupOf[needs?.[0]] ? placeOf(needs[0]).y : 0)
        group.agents.sort((a, b) => level(a) - level(b)) // fewer edges cross
        const labels = shortened(group.agents.map((agent) => agent.label))
        group.cards = group.agents.map((agent, i) => ({ agent, label: labels[i], ...placeIn(group, i) }))
      }
      group.agents.forEach(({ number }, i) => ((groupOf[number] = group), (indexOf[number] = i)))
      y += group.height + GROUP.gap
    }
    x += Math.max(...groups.map((group) => group.width)) + COLUMN_GAP
  }
  return { groups: columns.flat(), edges: edgesOf(agents, skipped, anchorOf), placeOf, width: x - COLUMN_GAP + MARGIN, height: height + 2 * MARGIN }
}

// shortened drops the words and folders that long labels all begin with, which do not tell them apart.
function shortened(labels) {
  if (labels.length < 2 || labels.every((label) => label.length <= CARD_LETTERS)) return labels
  const starts = [...labels[0].matchAll(/[ /](?=.)/g)].map(({ index }) => labels[0].slice(0, index + 1))
  const shared = starts.findLast((start) => labels.every((label) => label.startsWith(start) && label !== start))
  return shared && new Set(labels).size > 1 ? labels.map((label) => `…${label.slice(shared.length - 1)}`) : labels
}

function columnsOf(agents) {
  // A result from the cache has no needs, so its phase says where it belongs.
  const phases = [...new Set(agents.map((agent) => agent.phase))]
  const depths = []
  for (const { number, phase, needs = [], needsAs } of agents) {
    let depth = Math.max(phases.length <= ORDERED_PHASES ? phases.indexOf(phase) : 0, depths[needsAs] ?? 0)
    for (const need of needs) depth = Math.max(depth, (depths[need] ?? -1) + 1)
    depths[number] = depth
  }
  const fold = Math.ceil((depths.reduce((a, b) => Math.max(a, b)) + 1) / MAX_COLUMNS)
  const columns = []
  for (const agent of agents) (columns[Math.floor(depths[agent.number] / fold)] ??= []).push(agent)
  return columns.filter(Boolean)
}

function groupsOf(agents, column) {
  const byPhase = Map.groupBy(agents, (agent) => agent.phase ?? '')
  const groups = byPhase.size > MAX_GROUPS ? [{ phases: byPhase.size, agents }] : [...byPhase].map(([phase, agents]) => ({ phase, agents }))
  return groups.map((group) => ({ ...group, key: `${column} ${group.phase}`, isGrid: agents.length > MAX_CARDS && group.agents.length > 2 }))
}

function measure(group) {
  const count = group.agents.length
  let width = CARD.width, height = count * (CARD.height + CARD.gap) - CARD.gap
  if (group.isGrid) {
    ;[group.cell, width] = count <= 135 ? [24, 216] : count <= 600 ? [14, 280] : count <= 2500 ? [8, 360] : [5, 380]
    group.perRow = width / group.cell
    height = Math.ceil(count / group.perRow) * group.cell
  }
  Object.assign(group, { inner: { x: GROUP.padding, y: GROUP.head, width, height }, width: width + 2 * GROUP.padding, height: height + GROUP.head + GROUP.padding })
}

function placeIn({ x, y, inner, cell, perRow }, i) {
  if (cell) return { x: x + inner.x + (i % perRow) * cell, y: y + inner.y + Math.floor(i / perRow) * cell, width: cell, height: cell }
  return { x: x + inner.x, y: y + inner.y + i * (CARD.height + CARD.gap), width: CARD.width, height: CARD.height }
}

function edgesOf(agents, skipped, anchorOf) {
  const sources = new Map(), sharedLists = new Map()
  const into = (map, anchor) => map.get(anchor) ?? map.set(anchor, new Set()).get(anchor)
  for (const agent of agents.slice(skipped)) {
    const to = anchorOf(agent.number), from = into(sources, to), seen = into(sharedLists, to)
    const shared = seen.has(agent.needsAs) ? [] : (agents[agent.needsAs - 1]?.needs ?? [])
    seen.add(agent.needsAs)
    for (const list of [agent.needs ?? [], shared]) for (const need of list) if (need > skipped && agents[need - 1]) from.add(anchorOf(need))
  }
  return [...sources].flatMap(([to, from]) => [...from].filter((anchor) => anchor.x + anchor.width < to.x).map((anchor) => [anchor, to]))
}
