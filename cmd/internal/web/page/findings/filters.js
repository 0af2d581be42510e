// The controls that narrow and sort the findings. Each has its name in the address.
import { fill, h, set } from '../lib/dom.js'
import { baseName } from '../lib/widgets.js'
import { number, said, t } from '../lib/words.js'
import { SEVERITIES } from './parts.js'

export const FILTERS = ['search', 'severity', 'state', 'rule', 'repo', 'path', 'since', 'sort']

export function filterBar(refine) {
  let query
  const typed = (name, label, attributes) => h('input', { name, placeholder: label, 'aria-label': label, spellcheck: 'false', ...attributes, oninput: (event) => refine({ [name]: event.target.value }, true) })
  const select = (name, label, ...options) => h('select', { name, 'aria-label': label, onchange: (event) => refine({ [name]: event.target.value }) }, options)
  const option = (value, label) => Object.assign(h('option', {}, label), { value })
  const orders = { '': t('New first'), severity: t('Gravest'), newest: t('Newest'), oldest: t('Oldest'), path: t('By path'), rule: t('By rule') }
  const fields = {
    search: typed('search', t('Search findings'), { type: 'search' }),
    state: select('state', t('State')),
    rule: select('rule', t('Rule')),
    repo: select('repo', t('Repository')),
    path: typed('path', t('File or folder')),
    since: typed('since', t('First seen, reopened or fixed since'), { type: 'date' }),
    sort: select('sort', t('Order'), Object.entries(orders).map(([value, label]) => option(value, label))),
  }
  const totals = SEVERITIES.map((name) => h('button', { type: 'button', 'data-severity': name, title: t('At or above {severity}', { severity: said(name) }), onclick: () => refine({ severity: query.get('severity') !== name && name }) }))

  function show(wanted) {
    query = wanted
    for (const [name, field] of Object.entries(fields)) if (field.value !== (query.get(name) ?? '')) field.value = query.get(name) ?? ''
    totals.forEach((total, i) => set(total, { 'aria-pressed': String(i <= SEVERITIES.indexOf(query.get('severity'))) }))
  }

  // A value that the address names stays on offer, though nothing has it.
  function offer(name, first, counts, label) {
    const value = query.get(name) ?? ''
    const rest = value && !counts.some((each) => each.name === value) ? [...counts, { name: value, count: 0 }] : counts
    fill(fields[name], option('', first), rest.map((each) => option(each.name, `${label(each.name)} (${number(each.count)})`))).value = value
  }

  function count({ all, severities, states: [open, ...states], rules, repos }) {
    element.hidden = all === 0
    totals.forEach((total, i) => fill(total, h('b', {}, number(severities[SEVERITIES[i]] ?? 0)), said(SEVERITIES[i])))
    offer('state', `${said(open.name)} (${number(open.count)})`, states, said)
    offer('rule', t('All rules'), rules, String)
    offer('repo', t('All repositories'), repos, (root) => (repos.filter(({ name }) => baseName(name) === baseName(root)).length > 1 ? root : baseName(root)))
    fields.repo.hidden = repos.length === 0 && !query.get('repo')
  }

  const { search, state, rule, repo, path, since, sort } = fields
  repo.hidden = true
  const element = h('div', { class: 'filters', role: 'search' }, h('div', { class: 'totals' }, totals), search, state, rule, repo, path, h('label', { title: t('First seen, reopened or fixed since') }, t('Since'), since))
  const clear = () => refine({ ...Object.fromEntries(FILTERS.map((name) => [name, null])), state: 'any' })
  return { element, order: sort, show, count, clear, focus: () => (search.focus(), search.select()) }
}
