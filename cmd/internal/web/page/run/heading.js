// The top of a run's screen: what it is, where it stands, and what can be done with it.
import { download, send } from '../lib/api.js'
import { fill, h, inert } from '../lib/dom.js'
import { runAddress } from '../lib/route.js'
import { action, badge, baseName, button, demoTag, isLive, meter, notice, prose, runTime, stat, total } from '../lib/widgets.js'
import { brief, cost, moment, number, said, t } from '../lib/words.js'

const EXTENSIONS = { HTML: 'html', Markdown: 'md', JSON: 'json', SARIF: 'sarif' }
const WORKFLOWS = ['script', 'plan', 'flow']

export function heading(run) {
  const top = h('div')
  const failure = h('div')
  const stats = h('dl', { class: 'stats' })
  const fail = (error) => fill(failure, notice('bad', prose(error.message)))
  let drawn

  function update() {
    const s = run.summary
    if (drawn !== (drawn = JSON.stringify([s.status, s.title, s.message, s.demo, run.hasScan, run.hasResult]))) {
      document.title = inert(`${s.title}${s.demo ? ` (${t('Demo')})` : ''} · ${said(s.status)} · canvass`)
      fill(failure)
      fill(top,
        h('a', { class: 'back', href: '#/' }, t('Runs')),
        h('div', { class: 'heading' },
          h('div', {},
            h('h1', {}, h('span', {}, s.title), badge(s.status), demoTag(s)),
            h('p', { class: 'about' }, [said(s.kind), baseName(s.repo), moment(s.started)].join(' · '), h('code', {}, s.id))),
          s.status !== 'draft' && h('div', { class: 'tools' }, actions(run, fail), downloads(run, fail))),
        s.demo && notice('demo', t('This is a demo. Its answers are made up, it costs nothing, and nothing enters the cache.')),
        explanation(s))
    }
    fill(stats, s.status !== 'draft' && figures(s))
  }
  return { element: h('div', {}, top, failure, stats), update }
}

function explanation(s) {
  if (s.status === 'interrupted') return notice('caution', t('The run’s process ended. What it finished is kept, and a resume does the rest.'))
  if (s.status === 'paused') return notice('caution', t('Paused. Agents at work finish, and no more start.'))
  return s.message && s.status !== 'completed' && notice(s.status === 'failed' ? 'bad' : 'caution', prose(said(s.message)))
}

function figures(s) {
  const { calls, usage } = s
  const work = isLive(s) && s.work?.total > 0 && `${number(s.work.done)} / ${number(s.work.total)} ${said(s.work.unit)}`
  const cap = s.cap && !s.demo && t('of {cap}', { cap: s.cap.replace(/ tokens$/, '') })
  const inTokens = s.cap?.endsWith(' tokens')
  return [
    stat(t('Agents'), [`${number(calls.done + calls.reused)} / ${number(total(calls))}`, meter(calls)], work || (calls.failed > 0 && t('{n} failed', { n: calls.failed }))),
    stat(t('Reused'), number(calls.reused)),
    stat(t('Tokens'), brief(usage.inputTokens + usage.outputTokens), inTokens && cap),
    stat(t('Cost'), cost(s), !inTokens && cap),
    stat(t('Time'), runTime(s)),
    stat(t('Runs on'), s.agent, s.model),
  ]
}

function actions(run, fail) {
  const { status, kind } = run.summary
  const live = isLive(run.summary)
  const steer = (name, label, style) => action(name, label, () => send('POST', `${run.path}/${name}`), fail, style)
  const repair = async () => (location.hash = runAddress((await send('POST', `${run.path}/repair`)).id))
  return [
    status === 'running' && steer('pause', t('Pause')),
    status !== 'running' && status !== 'completed' && steer('resume', t('Resume'), status !== 'failed' && 'primary'),
    live && steer('stop', t('Stop'), 'danger'),
    !live && WORKFLOWS.includes(kind) && action('repair', status === 'completed' ? t('Edit and run again') : t('Edit and repair'), repair, fail, status === 'failed' && 'primary'),
  ]
}

function downloads(run, fail) {
  const { id, kind, demo } = run.summary
  const isScan = kind === 'scan'
  const formats = ['HTML', 'Markdown', (isScan || run.hasResult) && 'JSON', run.hasScan && 'SARIF'].filter(Boolean)
  const list = h('div', { class: 'menu', id: 'downloads', popover: true }, formats.map((format) => button(format, () => save(format), fail, { name: format })))
  const opener = h('button', { type: 'button', name: 'download', class: 'opener', popovertarget: 'downloads' }, t('Download'))
  opener.onclick = () => {
    const { left, bottom, width } = opener.getBoundingClientRect()
    Object.assign(list.style, { left: `${left + scrollX}px`, top: `${bottom + scrollY + 4}px`, minWidth: `${width}px` })
  }
  function save(format) {
    list.hidePopover()
    return download(`${run.path}/report/${format}`, `canvass-${demo ? 'demo-' : ''}${id}.${EXTENSIONS[format]}`)
  }
  return (!isScan || run.hasScan) && [opener, list]
}
