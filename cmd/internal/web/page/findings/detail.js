// One finding in the words of the text report: its code, its trace, the suggestion and its history.
import { get } from '../lib/api.js'
import { fill, h } from '../lib/dom.js'
import { action, baseName, notice, prose } from '../lib/widgets.js'
import { moment, said, t, told } from '../lib/words.js'
import { marks, severity } from './parts.js'

const EVENTS = { new: t('First seen'), reopened: t('Reopened'), persisting: t('Open again'), dismissed: t('Dismissed'), fixed: t('Fixed') }
const WORDED = ['Worse', 'Removed', 'Unverified', 'Dismissal lapsed'] // remarks in canvass's words, and not a person's or a model's

export function detailPanel(source, signal, { dismiss, close }) {
  const element = h('aside', { class: 'card finding', tabindex: -1, 'aria-label': t('The chosen finding') })
  const panel = { element, show, focus }
  const closer = h('button', { type: 'button', class: 'close', 'aria-label': t('Back to the list'), onclick: close }, '×')
  let asking, drawn

  function focus() {
    element.scrollIntoView({ block: 'nearest' })
    element.focus({ preventScroll: true })
  }

  // What has not changed is not drawn again, and so keeps its scroll and its selection.
  async function show(key, afresh) {
    if (key === panel.key && !afresh) return
    asking?.abort()
    asking = new AbortController()
    if (key !== panel.key) panel.title = null
    element.hidden = !(panel.key = key)
    if (!key) return
    try {
      const f = await get(`${source}/one?${new URLSearchParams({ finding: key })}`, AbortSignal.any([signal, asking.signal]))
      Object.assign(panel, { title: f.title, dismissible: f.dismissible })
      if (drawn === (drawn = JSON.stringify(f))) return
      const tools = [f.dismissible && action('dismiss', [t('Dismiss…'), ' ', h('kbd', {}, 'd')], () => dismiss(key)), closer]
      fill(element, h('article', { class: f.settled && 'settled', 'data-severity': f.severity }, heading(f, tools), body(f))).scrollTop = 0
    } catch (error) {
      if (error.name === 'AbortError') return
      drawn = panel.dismissible = null
      fill(element, h('header', {}, notice('bad', prose(told(error.message))), closer))
    }
  }
  return panel
}

const place = ({ path, line, within }) => h('span', { class: 'place' }, `${path}:${line}`, within && h('small', {}, ' ', t('in {name}', { name: within })))
const part = (title, content) => content && [h('h4', {}, title), content]
const line = (label, text, style) => h('div', { class: style }, h('i', {}, label), h('code', {}, text))

function listing(lines) {
  const draw = (each) => line(each.added ? '+' : each.removed ? '−' : each.number, each.code, each.added ? 'quoted good' : each.removed ? 'quoted bad' : each.quoted && 'quoted')
  return lines?.length > 0 && h('div', { class: 'listing' }, lines.map(draw))
}

const heading = (f, tools) => h('header', {},
  h('div', { class: 'marks' }, severity(f.severity), marks(f.marks)), h('div', { class: 'tools' }, tools),
  h('h3', {}, prose(f.title)),
  h('p', {}, f.repo && h('span', { class: 'repo', title: f.repo }, baseName(f.repo)), place(f)))

function body(f) {
  const step = (s) => h('li', {}, place(s), s.note && h('p', {}, prose(s.note)), listing(s.code))
  const wayIn = (way) => h('li', {}, place(way), ' ', way.new && h('span', { class: 'tag caution' }, t('new')))
  const event = ({ state, time, commit }) => h('li', {}, h('b', {}, EVENTS[state] ?? said(state)), moment(time), ' ', commit && h('code', {}, commit.slice(0, 10)))
  return [
    listing(f.code),
    f.prose && h('p', {}, prose(f.prose)),
    f.remarks?.map(({ label, text, tone }) => h('p', { class: 'remark' }, h('b', { class: tone }, said(label)), ' ', prose(WORDED.includes(label) ? told(text) : text))),
    part(t('Trace'), f.steps && h('ol', { class: 'trace' }, f.steps.map(step))),
    part(t('Ways in'), f.ways && h('ul', {}, f.ways.map(wayIn))),
    part(t('Suggested fix'), f.diff && h('div', { class: 'suggested' }, listing(f.diff))),
    part(t('History'), f.history && h('ul', { class: 'history' }, f.history.map(event))),
    h('p', { class: 'meta' }, h('span', {}, [`${f.scan}/${f.rule}`, f.weakness, said(f.status)].filter(Boolean).join(' · ')), h('code', {}, `canvass explain ${f.id}`)),
  ]
}
