// What scans have found over time, in this repository or in all.
import { get, session } from '../lib/api.js'
import { fill, h } from '../lib/dom.js'
import { baseName, empty, prose } from '../lib/widgets.js'
import { t } from '../lib/words.js'
import { plot } from './plot.js'
import { triage } from './triage.js'

export function findingsScreen(signal, all) {
  document.title = `${t('Findings')} · canvass`
  const source = all || !session.repo ? 'findings/all' : 'findings/here'
  const trend = plot()
  const none = h('div')

  // The plot follows the list, so that it never holds the list up.
  function onAnswer(answer, filter, asking) {
    fill(none, answer.all === 0 && empty(prose(t('No findings yet. Those of `canvass scan` appear here.'))))
    trend.element.hidden = answer.all === 0
    return get(`${source}/trend?${filter}`, asking).then(trend.show)
  }

  const branch = h('small')
  const onNews = (news) => fill(branch, news.branch && t('on {branch}', news))
  const view = triage(source, signal, { onAnswer, onNews })
  const scope = (label, path, pressed) => h('button', { type: 'button', 'aria-pressed': String(pressed), onclick: () => (location.hash = path + view.portable()) }, label)
  const scopes = session.repo && h('div', { class: 'choice' }, scope(baseName(session.repo), '/findings', !all), scope(t('All repositories'), '/findings/all', Boolean(all)))
  return { element: h('div', { class: 'runs' }, h('div', { class: 'heading' }, h('h1', {}, t('Findings'), branch), scopes), trend.element, none, view.element), go: view.update }
}
