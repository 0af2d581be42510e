// Small parts that several screens use.
import { session } from './api.js'
import { fill, h } from './dom.js'
import { duration, said, t, told } from './words.js'

const READING_TIME = 800

// A status with no style or translation of its own is shown as it is, in the colour of waiting.
export const badge = (status) => h('span', { class: 'badge', 'data-status': status }, h('i', { class: 'dot' }), said(status))

export const runBadge = ({ status, waiting }) => badge(status === 'running' && waiting ? 'waiting' : status)

export const demoTag = (summary) => summary.demo && h('span', { class: 'tag demo' }, t('Demo'))

export const notice = (tone, ...content) => h('div', { class: `notice ${tone}`, role: tone === 'bad' && 'alert' }, content)

export const empty = (...content) => h('p', { class: 'empty' }, content)

export const card = (title, aside, ...content) => h('section', { class: 'card' }, h('header', {}, h('h2', {}, title), aside), content)

export const stat = (label, value, note) => h('div', { class: 'stat' }, h('dt', {}, label), h('dd', {}, value, note && h('small', {}, note)))

export const baseName = (path) => path.split(/[\\/]/).at(-1)

// prose sets what stands between backticks as code.
export function prose(text) {
  const parts = text.split('`')
  return parts.length % 2 === 0 || text.includes('``') ? text : parts.map((part, i) => (i % 2 ? h('code', {}, part) : part))
}

// toolCall takes 'read {"path":"a.go"}' apart, into the tool and its arguments as pairs.
export function toolCall(text) {
  const [, tool, json] = text.match(/^(\S+) (\{.*\})$/s) ?? []
  try {
    return [tool, Object.entries(JSON.parse(json)).map(([name, value]) => [name, typeof value === 'string' ? value : JSON.stringify(value)])]
  } catch {
    return [text, []] // it has no arguments, or they were cut short
  }
}

// button ignores a press while its task runs, and hands a failure to onError. Disabled, it would lose the focus.
export function button(label, task, onError, attributes = {}) {
  const element = h('button', { type: 'button', ...attributes }, label)
  element.onclick = async () => {
    if (element.ariaBusy) return
    element.ariaBusy = 'true'
    await Promise.resolve().then(task).catch(onError)
    element.ariaBusy = null
  }
  return element
}

// deliberate holds a new button back for a moment, so that a click meant for what stood there before does not land on it.
export function deliberate(element) {
  if (!element.disabled) setTimeout(() => (element.disabled = false), READING_TIME)
  element.disabled = true
  return element
}

// action is a button that only the full token may press.
export function action(name, label, task, onError, style = '', attributes = {}) {
  const locked = !session.mayAct
  return button(label, task, onError, { name, class: style, disabled: locked, title: locked && t('To start, edit or resume, run `canvass dashboard`.'), ...attributes })
}

// loading shows what a promise leads to, or why it failed.
export function loading(promise, build, waiting = t('Loading…')) {
  const element = h('div', {}, h('p', { class: 'empty waiting' }, waiting))
  promise.then(
    (value) => fill(element, build(value)),
    (error) => error.name === 'AbortError' || fill(element, notice('bad', prose(told(error.message)))),
  )
  return element
}

export const moreButton = (n, onclick) => n > 0 && h('button', { type: 'button', class: 'more', 'data-focus': 'more', onclick }, t('Show more ({n} left)', { n }))

// paged adds items to a list a page at a time, and returns the list with its button.
export function paged(list, items, build, page = 100) {
  const foot = h('div')
  let count = 0
  const more = () => {
    list.append(...items.slice(count, (count += page)).map(build))
    fill(foot, moreButton(items.length - count, more))
  }
  more()
  return [list, foot]
}

// longText shows the start of a very long text at once, and the rest when asked.
export function longText(text, start = 40_000) {
  const rest = text.length > start && h('button', { type: 'button', class: 'more', onclick: () => fill(element, text) }, t('Show all {n} characters', { n: text.length }))
  const element = h('pre', { class: 'text', tabindex: 0 }, text.slice(0, start), rest)
  return element
}

// meter shows how a run's agents stand.
export function meter(counts) {
  const parts = ['done', 'reused', 'failed', 'running', 'queued', 'stopped'].filter((status) => counts[status])
  const title = parts.map((status) => `${said(status)} ${counts[status]}`).join(' · ')
  return h('div', { class: 'meter', role: 'img', title }, parts.map((status) => h('i', { 'data-status': status, style: { 'flex-grow': counts[status] } })))
}

// clock counts up from a time, in Unix milliseconds.
export const clock = (since) => h('time', { 'data-since': since }, duration(Date.now() - since))

setInterval(() => {
  for (const element of document.querySelectorAll('time[data-since]')) fill(element, duration(Date.now() - element.dataset.since))
}, 1000)

export const isLive = (summary) => summary.status === 'running' || summary.status === 'paused'

export function runTime(summary) {
  const since = Date.parse(summary.started) + 1000 * (summary.idleSeconds ?? 0)
  return isLive(summary) && !summary.waiting ? clock(since) : duration(Date.parse(summary.updated) - since)
}

export const agentTime = (agent) => (agent.since ? clock(agent.since) : agent.millis ? duration(agent.millis) : '')

export const total = (counts) => counts.queued + counts.running + counts.done + counts.failed + counts.reused + (counts.stopped ?? 0)
