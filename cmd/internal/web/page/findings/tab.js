// A scan's tab: its outcome in the words of the text report, and then its findings.
import { fill, h } from '../lib/dom.js'
import { runAddress } from '../lib/route.js'
import { paged, prose } from '../lib/widgets.js'
import { number, reported, said, t } from '../lib/words.js'
import { severity } from './parts.js'
import { triage } from './triage.js'

export function open(run, signal) {
  const top = h('div')
  let drawn
  const onNews = (news) => drawn !== (drawn = JSON.stringify([news.outcome, news.later])) && fill(top, outcome(news.outcome, news.later, run.summary.id))
  const view = triage(`${run.path}/findings`, signal, { onNews })
  return { element: h('div', {}, top, view.element), update: view.update }
}

// What is amiss is always in sight. The rest is one click away.
function outcome({ headline, changes, remedy, notices, summary, facts, gaps, chains }, later, id) {
  const pairs = (all) => h('dl', {}, all.map(({ label, text, tone }) => [h('dt', {}, said(label)), h('dd', { class: tone }, prose(reported(text)))]))
  const urgent = [...(gaps ?? []), ...facts.filter(({ tone }) => tone !== 'neutral')]
  const notes = (notices ?? []).map((text) => ({ label: 'Note', text }))
  const rest = facts.filter(({ tone }) => tone === 'neutral')
  return h('section', { class: `outcome ${headline.tone}` },
    h('h2', {}, h('b', {}, reported(headline.text)), [headline.soFar, changes, later].map((line) => line && h('span', {}, reported(line)))),
    summary && h('p', {}, prose(summary)),
    pairs([...urgent, ...notes, ...(remedy ? [{ label: 'Next', text: remedy }] : [])]),
    h('details', {}, h('summary', {}, t('Scope, coverage and cost')), pairs(rest)),
    chains && h('details', { class: 'chains' }, h('summary', {}, t('Chains'), ` · ${number(chains.length)}`), paged(h('div'), chains, (each) => chain(each, id))))
}

function chain(c, id) {
  const step = (f) => h('li', {}, h('a', { href: `${runAddress(id, 'findings')}?${new URLSearchParams({ finding: f.id })}` }, prose(f.title)), ' ', h('small', {}, f.place))
  return h('article', { 'data-severity': c.severity }, h('h3', {}, severity(c.severity), ' ', prose(c.title)), h('ol', {}, c.steps?.map(step)), h('p', {}, prose(c.detail)))
}
