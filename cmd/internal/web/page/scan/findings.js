// A scan's findings, each with its code, its trace and the verifier's reason.
import { get } from '../lib/api.js'
import { h } from '../lib/dom.js'
import { empty, loading, notice, paged, prose } from '../lib/widgets.js'
import { said, t } from '../lib/words.js'

const UNFOLDED = 10

export function open(run, signal) {
  return { element: loading(get(`${run.path}/scan`, signal), findings) }
}

function findings(report) {
  const byId = new Map(report.findings?.map((finding) => [finding.id, finding]))
  const shelf = (title, items, build, tone) => items?.length > 0 && h('section', { class: tone }, h('h2', { class: 'shelf' }, title, h('small', {}, items.length)), paged(h('div'), items, build))
  const folded = (each) => finding(each, report, false)
  const [failing, all] = [report.gate.failing?.length, report.findings ?? []]
  return [
    !report.complete && notice('caution', h('b', {}, t('This scan is incomplete, so it cannot show that the code is clean.')), ' ', shortfall(report)),
    failing > 0 && notice('bad', t('The gate fails: {n} finding is at or above {severity}.|The gate fails: {n} findings are at or above {severity}.', { n: failing, severity: said(report.gate.failOn) })),
    report.notices?.map((text) => notice('caution', prose(text))),
    report.summary && h('p', { class: 'lead' }, prose(report.summary)),
    all.length === 0 && report.complete && nothingFound(report.coverage),
    shelf(t('Findings'), all, (each) => finding(each, report, all.indexOf(each) < UNFOLDED)),
    shelf(t('Chains'), report.chains, (each) => chain(each, byId)),
    shelf(t('Fixed by the change'), report.fixed, folded, 'settled'),
    shelf(t('Dismissed'), report.dismissed, folded, 'settled'),
    shelf(t('True, but intended'), report.intended, folded, 'settled'),
    shelf(t('Refuted by the verifier'), report.refuted, folded, 'settled'),
  ]
}

function shortfall({ coverage }) {
  const n = coverage.unreviewed?.length
  return n > 0 && t('{n} site was not reviewed.|{n} sites were not reviewed.', { n })
}

function nothingFound({ reviewed, cached }) {
  const n = reviewed + cached
  return n ? notice('good', t('No findings in {n} site.|No findings in {n} sites.', { n })) : empty(t('Nothing was reviewed: no site is in scope.'))
}

const place = ({ path, line }) => h('span', { class: 'place' }, `${path}:${line}`)
const severity = (name) => h('span', { class: 'severity' }, said(name))
const remark = (label, text) => text && h('p', { class: 'remark' }, h('b', {}, label), ' ', prose(text))
const part = (title, body) => body && [h('h4', {}, title), body]
const row = (label, text, quoted) => h('div', { class: quoted && 'quoted' }, h('i', {}, label), h('code', {}, text))
const step = (s) => [place(s), ' ', h('code', {}, s.quote.replace(/\s+/g, ' ')), s.note && h('div', {}, prose(s.note))]
const wayIn = (way) => h('li', {}, place(way), ' ', way.within, ' ', way.new && h('span', { class: 'severity' }, t('new')))

function finding(f, report, open) {
  const tags = [`${f.scan}/${f.rule}`, f.cwe && `CWE-${f.cwe}`, said(f.status), report.scope.base && (f.new ? t('new') : t('stands at the base too')), f.duplicateOf && t('same cause as {id}', { id: f.duplicateOf })]
  return h('details', { class: 'card finding', 'data-severity': f.severity, open },
    h('summary', {}, severity(f.severity), h('h3', {}, prose(f.title)), place(f)),
    code(f),
    f.detail && f.detail !== f.title && h('p', {}, prose(f.detail)),
    part(t('Trace'), f.trace && h('ol', {}, f.trace.map((each) => h('li', {}, step(each))))),
    part(t('Ways in'), f.waysIn && h('ul', {}, f.waysIn.map(wayIn))),
    part(t('Suggested fix'), f.suggestion && h('div', { class: 'listing suggested' }, f.suggestion.split('\n').map((text) => row('+', text, true)))),
    f.lapsed && remark(t('Dismissal lapsed'), t('Its code has changed since it was dismissed as: {reason}', { reason: f.lapsed.reason })),
    remark(t('Verifier'), f.reason),
    f.source && h('p', { class: 'remark' }, h('b', {}, t('Intended, according to')), ' ', step(f.source)),
    remark(t('Dismissed'), f.dismissal?.reason),
    h('p', { class: 'meta' }, h('span', {}, tags.filter(Boolean).join(' · ')), h('code', {}, `canvass explain ${f.id}`)))
}

// A quote that the change removed is no longer among the lines, so it is shown above them.
function code({ frame, line, endLine, removed, quote }) {
  const lines = frame.lines ?? []
  return h('div', { class: 'listing' },
    (removed || lines.length === 0) && row(removed ? '−' : line, quote, true),
    lines.map((text, i) => row(frame.line + i, text, !removed && frame.line + i >= line && frame.line + i <= endLine)))
}

function chain(c, byId) {
  const steps = c.findings.map((id) => byId.get(id)).filter(Boolean)
  return h('details', { class: 'card finding', 'data-severity': c.severity, open: true },
    h('summary', {}, severity(c.severity), h('h3', {}, prose(c.title))),
    h('ol', {}, steps.map((step) => h('li', {}, prose(step.title), ' ', place(step)))),
    h('p', {}, prose(c.detail)))
}
