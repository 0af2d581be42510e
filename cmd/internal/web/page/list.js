// The first screen: all runs, with those that are not over on top.
import { follow, session } from './lib/api.js'
import { fill, h, reusing, set } from './lib/dom.js'
import { list, runAddress } from './lib/route.js'
import { baseName, demoTag, empty, meter, moreButton, notice, prose, runBadge, runTime, total } from './lib/widgets.js'
import { cost, moment, number, phase, said, t, told } from './lib/words.js'

const PAGE = 50

export function listScreen(signal) {
  document.title = `${t('Runs')} · canvass`
  const wanted = { search: '', limit: PAGE, all: !session.repo }
  const body = h('div')
  const sections = [section(t('Open'), wanted), section(t('Ended'), wanted)]
  let stream

  function ask(change) {
    const { all, ...query } = Object.assign(wanted, change)
    const kept = new URLSearchParams([all && session.repo && ['all', 'yes'], query.search && ['search', query.search]].filter(Boolean))
    history.replaceState(null, '', (list.address = kept.size ? `#/?${kept}` : '#/'))
    scopes.forEach((scope, i) => set(scope, { 'aria-pressed': String(all === (i === 1)) }))
    stream?.abort()
    stream = new AbortController()
    const path = `runs?${new URLSearchParams(query)}${all ? '&all' : ''}`
    follow(path, AbortSignal.any([signal, stream.signal]), show, (error) => fill(body, notice('bad', prose(told(error.message)))))
  }

  function show({ open, ended, more }) {
    const none = wanted.search ? t('No run matches.') : t('No runs yet. `canvass scan` or `canvass run` starts one, and it appears here.')
    fill(body, sections[0](open), sections[1](ended), open.length + ended.length === 0 && empty(prose(none)), moreButton(more, () => ask({ limit: wanted.limit + PAGE })))
  }

  const scopes = [baseName(session.repo), t('All repositories')].map((label, i) => h('button', { type: 'button', onclick: () => ask({ all: i === 1 }) }, label))
  const search = h('input', { type: 'search', placeholder: t('Search runs'), 'aria-label': t('Search runs'), oninput: () => ask({ search: search.value }) })
  const go = ({ query }) => ask({ all: query.has('all') || !session.repo, search: (search.value = query.get('search') ?? '') })
  return { go, element: h('div', { class: 'runs' }, h('div', { class: 'heading' }, h('h1', {}, t('Runs')), h('div', { class: 'tools' }, session.repo && h('div', { class: 'choice' }, scopes), search)), body) }
}

function section(title, wanted) {
  const columns = [title, t('Status'), t('Agents'), t('Cost'), t('Time'), t('Started')]
  const head = h('div', { class: 'run head' }, columns.map((column) => h('span', {}, column)))
  const element = h('section', { class: 'card' })
  const rows = reusing((run) => `${run.id} ${run.events} ${run.status} ${wanted.all}`, (run) => row(run, wanted.all))
  return (runs) => runs.length > 0 && fill(element, head, rows(runs))
}

function row(run, withRepo) {
  const begun = run.status !== 'draft'
  const about = [withRepo && baseName(run.repo), said(run.kind), run.status === 'running' ? (run.waiting ? told : phase)(run.phase) : begun ? told(run.message) : t('waits for review')]
  return h('a', { class: 'run', href: runAddress(run.id) },
    h('span', { class: 'what' }, h('span', {}, h('b', {}, run.title), demoTag(run)), h('small', {}, about.filter(Boolean).join(' · '))),
    h('span', {}, runBadge(run)),
    h('span', { class: 'agents' }, begun && [meter(run.calls), number(total(run.calls))]),
    h('span', {}, begun && cost(run)),
    h('span', {}, begun && runTime(run)),
    h('span', {}, moment(run.started)))
}
