// The findings of a run, of a repository or of all: filters, a list, and one finding beside it.
// The address holds the filters and the chosen finding. The server filters, sorts and counts.
import { follow, get, send, session } from '../lib/api.js'
import { fill, h, set } from '../lib/dom.js'
import { currentRoute } from '../lib/route.js'
import { action, empty, notice, prose } from '../lib/widgets.js'
import { t, told } from '../lib/words.js'
import { detailPanel } from './detail.js'
import { dismissDialog } from './dismiss.js'
import { FILTERS, filterBar } from './filters.js'
import { keyHelp, listen } from './keys.js'
import { rowList } from './rows.js'

// source is the server's name for the findings. onAnswer and onNews are told what it says of them as a whole.
export function triage(source, signal, { onAnswer, onNews }) {
  const ticked = new Set()
  const list = rowList(signal, { ticked, choose, tick, fail })
  const filters = filterBar(refine)
  const detail = detailPanel(source, signal, { dismiss: (key) => dismiss([key]), close })
  const dialog = dismissDialog(submit)
  const help = keyHelp()
  const [notes, status, bar, none] = [h('div'), h('div', { class: 'told', role: 'status' }), h('header'), h('div')]
  const body = h('div', { class: 'beside', hidden: true }, h('section', { class: 'card found' }, bar, list.element, none), detail.element)
  const element = h('div', { class: 'triage' }, notes, filters.element, status, body, dialog.element, help)
  let filter, asking, loading, listed, lastTicked
  let lastKey = Promise.resolve()

  const wanted = () => currentRoute().query.get('finding')
  const showAll = () => h('button', { type: 'button', name: 'clear', onclick: filters.clear }, t('Show all'))
  const path = (more) => `${source}?${filter}&${new URLSearchParams(more)}`

  function write(change, how = 'replaceState') {
    const { path, query } = currentRoute()
    for (const [name, value] of Object.entries(change)) value ? query.set(name, value) : query.delete(name)
    history[how](null, '', `#${path}${query.size ? `?${query}` : ''}`)
  }

  // Typing adds nothing to the history, so that Back undoes a whole step.
  function refine(change, typing) {
    write({ ...change, finding: null }, typing ? 'replaceState' : 'pushState')
    update()
  }

  // update follows the address. Ticks do not outlast a filter, so nothing out of sight is dismissed.
  function update() {
    const { query } = currentRoute()
    if (filter !== (filter = String(new URLSearchParams([...query].filter(([name]) => FILTERS.includes(name)))))) {
      ticked.clear()
      filters.show(query)
      load(wanted(), 0, true)
    } else if (wanted() ? wanted() !== detail.key : body.classList.contains('opened')) load(wanted(), 0, true)
  }

  // load puts the cursor on a finding or, if that is not listed, on the row at an index.
  function load(key, index, reveal) {
    asking?.abort()
    asking = new AbortController()
    return (loading = relist(key, index, reveal, AbortSignal.any([signal, asking.signal])))
  }

  async function relist(key, index, reveal, either) {
    try {
      const before = wanted()
      const answer = await get(path({ finding: key ?? '' }), either)
      if (wanted() !== before) return load(wanted(), index, reveal) // a row was clicked meanwhile
      if (status.querySelector('.bad')) fill(status)
      listed = answer.version
      filters.count(answer)
      body.hidden = answer.all === 0
      list.reset(answer, (offset) => get(path({ offset }), either))
      fill(none, answer.total === 0 && empty(t('No finding matches.'), ' ', showAll()))
      const row = await list.point(answer.at >= 0 ? answer.at : wanted() ? -1 : index, reveal && answer.at >= 0)
      show(wanted() ?? row?.key, true)
      onAnswer?.(answer, filter, either).catch(fail)
    } catch (error) {
      if (either.aborted) return
      body.hidden = true
      fill(status, notice('bad', prose(told(error.message)), ' ', filter && showAll()))
    }
  }

  function fail(error) {
    if (error.name !== 'AbortError') fill(status, notice('bad', prose(told(error.message))))
  }

  function show(key, afresh) {
    body.classList.toggle('opened', Boolean(wanted()))
    detail.show(key, afresh)
    drawBar()
  }

  async function choose(index) {
    const row = await list.point(index, true)
    if (!row) return
    write({ finding: row.key })
    show(row.key)
  }

  function close() {
    write({ finding: null })
    show(detail.key)
    list.focus()
  }

  async function tick(index, range) {
    const rows = await list.between(range ? (lastTicked ?? index) : index, index)
    const on = !ticked.has((await list.between(index, index))[0]?.key)
    for (const row of rows) on && row.dismissible ? ticked.add(row.key) : ticked.delete(row.key)
    lastTicked = index
    drawBar()
  }

  async function tickAll() {
    if (ticked.size > 0) ticked.clear()
    else for (const key of await get(`${source}/keys?${filter}`, signal)) ticked.add(key)
    drawBar()
  }

  const all = h('input', { type: 'checkbox', name: 'all', 'aria-label': t('Select all'), onchange: () => tickAll().catch(fail) })
  const dismissTicked = action('dismiss-ticked', t('Dismiss…'), () => dismiss([...ticked]), fail, 'primary')
  const keys = h('button', { type: 'button', class: 'plain', name: 'keys', popovertarget: help.id }, t('Keys'), ' ', h('kbd', {}, '?'))

  function drawBar() {
    Object.assign(all, { checked: ticked.size > 0, indeterminate: ticked.size > 0 && ticked.size < list.total })
    const count = ticked.size > 0 ? t('{n} selected', { n: ticked.size }) : t('{n} finding|{n} findings', { n: list.total })
    fill(bar, session.mayAct && all, h('h2', {}, count), ticked.size > 0 ? dismissTicked : [keys, filters.order])
    set(body, { 'data-none': !detail.key })
    list.draw()
  }

  const dismiss = (keys) => session.mayAct && keys.length > 0 && dialog.open(keys, keys.length === 1 && keys[0] === detail.key && detail.title)

  // The cursor stays where it is, and so comes to the next finding.
  async function submit(keys, decision) {
    const files = await send('POST', `${source}/dismiss`, { keys, ...decision })
    fill(status, notice('good', prose(t('Dismissed {n} finding. Commit {files} to share this.|Dismissed {n} findings. Commit {files} to share this.', { n: keys.length, files: files.map((file) => `\`${file}\``).join(', ') }))))
    ticked.clear()
    if (keys.includes(wanted())) write({ finding: null })
    await load(keys.includes(detail.key) ? null : detail.key, list.cursor)
    return list.focus
  }

  // refresh keeps the reader's place, and drops the ticks of what has been settled elsewhere.
  async function refresh() {
    await load(wanted() ?? detail.key, Math.max(list.cursor, 0), !listed)
    if (ticked.size === 0) return
    const open = new Set(await get(`${source}/keys?${filter}`, signal))
    for (const key of ticked) if (!open.has(key)) ticked.delete(key)
    drawBar()
  }

  // A key waits for the keys before it and for the list that is on its way, so it never acts on an earlier filter's rows.
  const inTurn = (act) => (step) => {
    lastKey = lastKey.then(async () => {
      for (let awaited; awaited !== loading; ) await (awaited = loading)
      if (!signal.aborted && !dialog.element.open && !body.hidden) await act(step)
    }).catch(fail)
  }

  listen(signal, list.element, {
    move: inTurn((step) => choose(Math.max(list.cursor + step, 0))),
    tick: inTurn(() => session.mayAct && list.cursor >= 0 && tick(list.cursor)),
    tickAll: inTurn(() => session.mayAct && tickAll()),
    dismiss: inTurn(() => dismiss(ticked.size > 0 ? [...ticked] : detail.dismissible ? [detail.key] : [])),
    read: inTurn(() => choose(Math.max(list.cursor, 0)).then(detail.focus)),
    search: filters.focus,
    help: () => help.togglePopover(),
    back: () => (ticked.size > 0 ? tickAll() : close()),
  })

  follow(`${source}/news`, signal, (news) => {
    onNews?.(news)
    fill(notes, news.notices?.map((text) => notice('caution', prose(told(text)))))
    if (listed !== news.version) refresh().catch(fail)
  }, fail)
  update()

  // portable is the part of the address that means the same for other findings.
  const portable = () => `?${new URLSearchParams([...new URLSearchParams(filter)].filter(([name]) => name !== 'repo'))}`.replace(/\?$/, '')
  return { element, update, portable }
}
