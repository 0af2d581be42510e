// A run's agents as a table that can be searched.
import { fill, h, reusing, set } from '../lib/dom.js'
import { agentTime, badge, empty, moreButton } from '../lib/widgets.js'
import { number, phase, said, t } from '../lib/words.js'

const PAGE = 100

export function open(run, signal, choose) {
  let status = '', limit = PAGE, chosen
  const filters = ['', 'running', 'failed', 'done', 'reused', 'queued', 'stopped', 'earlier'].map((name) => h('button', { type: 'button', name, onclick: () => ((status = name), update(chosen)) }))
  const search = h('input', { type: 'search', placeholder: t('Search agents'), 'aria-label': t('Search agents'), oninput: () => update(chosen) })
  const head = h('div', { class: 'line head' }, ['#', t('Agent'), t('Phase'), t('Status'), t('Tools'), t('Tokens'), t('Time')].map((column) => h('span', {}, column)))
  const table = h('div', { class: 'lines' })
  const rows = reusing((agent) => agent, (agent) =>
    h('button', { type: 'button', class: 'line', 'data-agent': agent.number, 'data-focus': `agent-${agent.number}`, onclick: () => choose(agent.number) },
      [number(agent.number), agent.label, phase(agent.phase), badge(agent.status), agent.tools, agent.tokens && number(agent.tokens), agentTime(agent)].map((cell) => h('span', {}, cell))))

  function update(number) {
    chosen = number
    const { calls } = run.summary
    for (const filter of filters) {
      const { name } = filter
      fill(set(filter, { 'aria-pressed': String(name === status), hidden: name && name !== status && !calls[name] }), name ? `${name === 'earlier' ? t('Before the resume') : said(name)} ${calls[name] ?? 0}` : t('All'))
    }
    const words = search.value.trim().toLowerCase()
    const earlier = calls.earlier ?? 0
    const listed = status === 'earlier' ? run.agents.slice(0, earlier) : run.agents.slice(earlier).filter((agent) => !status || agent.status === status)
    const found = listed.filter((agent) => !words || `${agent.label} ${phase(agent.phase) ?? ''}`.toLowerCase().includes(words))
    const lines = rows(found.slice(0, limit)).map((line, i) => set(line, { 'aria-current': found[i].number === chosen && 'true' }))
    fill(table, found.length ? head : empty(t('No agent matches.')), lines, moreButton(found.length - limit, () => ((limit += PAGE), update(chosen))))
  }
  return { element: h('section', { class: 'card' }, h('header', {}, h('div', { class: 'choice' }, filters), search), table), update }
}
