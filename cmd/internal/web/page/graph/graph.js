// Draws agents and their dependencies. Choosing an agent picks out what it builds on and what needs it.
import { fill, h, reusing, set, svg } from '../lib/dom.js'
import { agentTime, empty, toolCall } from '../lib/widgets.js'
import { brief, number, phase, said, t } from '../lib/words.js'
import { cells } from './cells.js'
import { CARD_LETTERS, layOut } from './layout.js'
import { dependentsOf, needsOf } from './needs.js'

// A chosen agent with more neighbours than this has them picked out by colour alone.
const MAX_RAYS = 48

const KEPT_LETTERS = 13 // at the end of a label

const at = ({ x, y, width, height }) => ({ style: { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` } })

function curve([from, to]) {
  const x1 = from.x + from.width, y1 = from.y + from.height / 2, x2 = to.x, y2 = to.y + to.height / 2
  const bend = Math.max((x2 - x1) / 2, 24)
  return `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`
}

export function graph(choose, signal) {
  const edges = svg('path'), rays = svg('path')
  const layers = [fill(svg('svg', { class: 'edges' }), edges), fill(svg('svg', { class: 'rays' }), rays)]
  const ring = h('div', { class: 'ring' })
  const sheet = h('div', { class: 'sheet', onclick: (event) => event.target === sheet && choose() })
  const view = h('div', { class: 'graph' }, sheet)
  const legend = h('ul', { class: 'legend' })
  const element = h('div')
  const cards = reusing((agent) => agent.number, (agent) => h('button', { type: 'button', class: 'node', 'data-agent': agent.number, onclick: () => choose(agent.number) }))
  const grids = reusing((group) => group.key, () => cells(choose))
  const written = new WeakMap()
  let last = [], layout

  // show leaves out the first few, which are of earlier attempts. It lays the agents out anew only if they are another array.
  function show(agents, skipped, chosen, whenEmpty) {
    const [earlier, skippedEarlier, before] = last
    last = [agents, skipped, chosen, whenEmpty]
    if (agents.length <= skipped) return fill(element, empty(whenEmpty))
    if (agents !== earlier || skipped !== skippedEarlier) {
      layout = layOut(agents, skipped)
      edges.setAttribute('d', layout.edges.map(curve).join(''))
      fill(legend, [...Map.groupBy(agents.slice(skipped), (each) => each.status)].map(([status, all]) => h('li', { 'data-status': status }, h('i', { class: 'dot' }), `${said(status)} ${number(all.length)}`)))
    }
    const agent = chosen > skipped && agents[chosen - 1]
    const [needs, dependents] = agent ? [needsOf(agents, agent), dependentsOf(agents, agent)] : [[], []]
    const related = agent && new Set([chosen, ...needs, ...dependents])
    const few = (numbers) => (numbers.length <= MAX_RAYS ? numbers.filter((n) => n > skipped).map(layout.placeOf) : [])
    const here = agent && layout.placeOf(chosen)
    rays.setAttribute('d', [...few(needs).map((from) => [from, here]), ...few(dependents).map((to) => [here, to])].map(curve).join(''))

    const places = layout.groups.flatMap((group) => group.cards ?? [])
    const large = layout.groups.filter((group) => group.cell)
    fill(set(sheet, { style: { width: `${layout.width}px`, height: `${layout.height}px` } }),
      layout.groups.map(frame),
      layers[0],
      cards(places.map((place) => place.agent)).map((card, i) => write(set(card, at(places[i])), places[i], related)),
      grids(large).map((grid, i) => {
        const { x, y, inner } = large[i]
        grid.paint(large[i], chosen, related)
        return set(grid.element, at({ ...inner, x: x + inner.x, y: y + inner.y }))
      }),
      layers[1],
      agent && set(ring, at(here)))
    fill(element, view, legend)
    if (agent && chosen !== before) ring.scrollIntoView({ block: 'nearest', inline: 'nearest' })
  }

  function write(card, { agent, label }, related) {
    card.classList.toggle('faint', Boolean(related) && !related.has(agent.number))
    if (written.get(agent) === label && card.firstChild) return card
    written.set(agent, label)
    const time = agentTime(agent)
    const note = agent.doing ? doing(agent.doing) : (agent.status === 'done' && agent.tokens ? t('{count} tokens', { count: brief(agent.tokens) }) : said(agent.status))
    return fill(set(card, { 'data-status': agent.status, title: `${agent.label} · ${said(agent.status)}` }), h('i', { class: 'dot' }), h('b', {}, ends(label)), h('small', {}, time && [time, ' · '], note))
  }

  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => last.length && show(...last), { signal })
  return { element, show }
}

// ends splits a long label so that a card cuts its middle.
function ends(label) {
  const characters = [...label]
  const split = characters.length > CARD_LETTERS ? characters.length - KEPT_LETTERS : characters.length
  return [characters.slice(0, split), characters.slice(split)].map((part) => h('span', {}, part.join('')))
}

function doing(text) {
  const [tool, given] = toolCall(text)
  return [tool, ...given.map(([, value]) => value).filter(isNaN)].join(' ')
}

function frame(group) {
  const title = group.phases ? t('{n} phases', { n: group.phases }) : phase(group.phase) || t('Agents')
  return h('div', { class: 'group', ...at(group) }, h('b', {}, title), h('span', {}, number(group.agents.length)))
}
