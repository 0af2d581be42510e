// The tabs of a run that has begun, and the panel of the chosen agent beside them.
//
// A tab's open(run, signal, choose) returns its element and, if it follows the run, update(chosen).
// A tab that is not live shows what the run has stored, and is opened anew whenever that may have changed.
import { graph } from '../graph/graph.js'
import { fill, h, set } from '../lib/dom.js'
import { runAddress } from '../lib/route.js'
import { isLive, loading } from '../lib/widgets.js'
import { t } from '../lib/words.js'
import { agentPanel } from './agent.js'

// later opens a tab whose code is fetched only when it is wanted.
const later = (file) => (...given) => {
  let tab, chosen
  const opened = import(file).then((module) => (tab = module.open(...given)))
  function update(number) {
    chosen = number
    tab?.update?.(chosen)
    return tab?.element
  }
  return { element: loading(opened, () => update(chosen)), update }
}

const TABS = [
  { name: 'findings', title: t('Findings'), when: (run) => run.hasScan, open: later('../findings/tab.js') },
  { name: 'coverage', title: t('Coverage'), when: (run) => run.hasScan, open: later('../scan/coverage.js') },
  { name: 'result', title: t('Result'), when: (run) => run.hasResult, open: later('./result.js') },
  { name: 'graph', title: t('Graph'), live: true, open: graphTab },
  { name: 'agents', title: t('Agents'), live: true, open: later('./agents.js') },
  { name: 'journal', title: t('Journal'), open: later('./journal.js') },
]

const editionOf = (summary) => (isLive(summary) ? `attempt ${summary.attempts}` : `${summary.status} ${summary.events}`)

function graphTab(run, signal, choose) {
  const view = graph(choose, signal)
  return { element: h('div', { class: 'card' }, view.element), update: (chosen) => view.show(run.agents, run.summary.calls.earlier ?? 0, chosen, run.early ? t('Loading…') : t('No agent has been called.')) }
}

export function tabs(run, signal) {
  const first = run.summary.kind === 'scan' && run.hasScan ? 'findings' : 'graph'
  const links = new Map(TABS.map((tab) => [tab, h('a', { href: runAddress(run.summary.id, tab.name) }, tab.title)]))
  const nav = h('nav', { class: 'tabs' })
  const split = h('div', { class: 'split' })
  let wanted, chosen, shown

  // Choosing an agent adds nothing to the history, so that Back leaves the tab.
  function choose(number) {
    const closed = !number && chosen
    history.replaceState(null, '', runAddress(run.summary.id, shown.tab.name, (chosen = number)))
    update()
    if (closed) split.querySelector(`[data-agent="${closed}"]`)?.focus({ preventScroll: true })
  }
  const panel = agentPanel(run, signal, choose)

  function update() {
    const offered = TABS.filter((tab) => tab.when?.(run) ?? true)
    const named = (name) => offered.find((tab) => tab.name === name)
    const tab = named(wanted) ?? named(chosen ? 'graph' : first) ?? named('graph')
    fill(nav, offered.map((each) => set(links.get(each), { 'aria-current': each === tab && 'page' })))
    const edition = tab.live ? '' : editionOf(run.summary)
    if (shown?.tab !== tab || shown.edition !== edition) {
      shown?.leave.abort()
      const leave = new AbortController()
      shown = { tab, edition, leave, ...tab.open(run, AbortSignal.any([signal, leave.signal]), choose) }
    }
    const agent = run.agents[chosen - 1]
    fill(split, shown.element, agent && panel.show(agent))
    shown.update(agent?.number)
  }

  function go({ path, query }) {
    wanted = path.split('/')[3]
    chosen = Number(query.get('agent'))
    update()
  }
  return { element: h('div', {}, nav, split), update, go }
}
