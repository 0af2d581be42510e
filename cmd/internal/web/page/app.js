// Chooses the screen by the address. A screen is a function of a signal, which ends when the screen
// is left, and of the parts of its path. It returns its element and, if it has places inside it, go().
import { findingsScreen } from './findings/screen.js'
import { approvalsLink, approvalsScreen } from './flow/approvals.js'
import { get, link, session } from './lib/api.js'
import { fill, h } from './lib/dom.js'
import { currentRoute, list } from './lib/route.js'
import { shareButton } from './lib/share.js'
import { notice, prose } from './lib/widgets.js'
import { t } from './lib/words.js'
import { listScreen } from './list.js'
import { runScreen } from './run/screen.js'

const screens = [
  [/^\/runs\/([\w-]+)/, runScreen],
  [/^\/findings(\/all)?/, findingsScreen],
  [/^\/approvals/, approvalsScreen],
  [/^/, listScreen],
]

const places = h('nav', { class: 'places' })
const bar = h('div', { class: 'rights' })
const offline = h('div', { class: 'offline', role: 'status', hidden: true }, prose(t('The dashboard does not answer. If it has ended, run `canvass dashboard` and open the new address.')))
const main = h('main')
document.body.append(h('header', { class: 'top' }, h('a', { class: 'brand', href: '#/' }, h('img', { src: 'icon.svg', alt: '' }), 'canvass'), places, bar), offline, main)
link.onChange = (up) => (offline.hidden = up)

let shown = null

async function show() {
  const route = currentRoute()
  if (route.token || !shown) {
    shown?.leave.abort()
    shown = null
    if (!(await signIn(route.token))) return
  }
  const [pattern, screen] = screens.find(([pattern]) => pattern.test(route.path))
  const [key, ...parts] = route.path.match(pattern)
  if (shown?.key !== key) {
    shown?.leave.abort()
    const leave = new AbortController()
    shown = { key, leave, ...screen(leave.signal, ...parts) }
    fill(main, shown.element)
    fill(places, [[list.address, t('Runs'), [listScreen, runScreen]], ['#/findings', t('Findings'), [findingsScreen]]].map(([href, label, its]) => h('a', { href, 'aria-current': its.includes(screen) && 'page' }, label)))
    scrollTo(0, 0)
  }
  shown.go?.(currentRoute())
}

// The token is kept for this tab and this port alone.
async function signIn(token) {
  if (token) sessionStorage.setItem('token', token)
  try {
    Object.assign(session, await get('session'))
    fill(bar, session.mayAct ? [shareButton(), approvalsLink()] : [h('span', { class: 'tag' }, t('View only')), h('span', {}, prose(t('To start, edit or resume, run `canvass dashboard`.')))])
    return true
  } catch {
    fill(main, h('div', { class: 'locked' }, h('h1', {}, t('This page needs its token')), notice('caution', prose(t('Run `canvass dashboard`, and open the whole address that it prints.')))))
    return false
  }
}

addEventListener('hashchange', show)
show()
