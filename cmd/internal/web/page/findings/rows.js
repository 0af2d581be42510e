// The list of findings. Only the rows near the window are in the page, and are fetched a page at a time.
import { session } from '../lib/api.js'
import { fill, h, reusing, set } from '../lib/dom.js'
import { baseName, prose } from '../lib/widgets.js'
import { t } from '../lib/words.js'
import { marks, severity } from './parts.js'

const PAGE = 100 // as the server cuts them
const SPARE = 12 // rows drawn beyond each edge of the window

export function rowList(signal, { ticked, choose, tick, fail }) {
  const element = h('div', { class: 'rows', role: 'listbox', tabindex: 0, 'aria-multiselectable': 'true', 'aria-label': t('Findings') })
  const list = { element, total: 0, cursor: -1, reset, draw, point, between, focus: () => element.focus({ preventScroll: true }) }
  let rows, pages, fetchPage, built

  function keep(page) {
    page.rows.forEach((row, i) => (rows[page.offset + i] = { ...row, index: page.offset + i }))
  }

  function reset(first, fetchOther) {
    ;[rows, pages, fetchPage, built] = [[], new Map([[first.offset, null]]), fetchOther, reusing((row) => row.index, build)]
    list.total = first.total
    set(element, { style: { '--count': first.total } })
    keep(first)
  }

  function need(index) {
    const offset = index - (index % PAGE)
    if (!pages.has(offset)) pages.set(offset, fetchPage(offset).then(keep).then(draw, fail))
    return pages.get(offset)
  }

  async function between(a, b) {
    const [first, last] = [Math.min(a, b), Math.min(Math.max(a, b), list.total - 1)]
    for (let index = first; index <= last; index++) if (!rows[index]) await need(index)
    return rows.slice(first, last + 1).filter(Boolean)
  }

  // point moves the cursor, and returns its row unless it has moved on meanwhile.
  async function point(index, reveal) {
    index = list.cursor = Math.min(index, list.total - 1)
    const [row] = index < 0 ? [] : await between(index, index)
    if (index !== list.cursor) return
    draw()
    if (reveal) element.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest' })
    return row
  }

  function draw() {
    if (!rows) return
    const { top, height } = element.getBoundingClientRect()
    const each = height / list.total || Infinity
    const [first, last] = [Math.max(Math.floor(-top / each) - SPARE, 0), Math.min(Math.ceil((innerHeight - top) / each) + SPARE, list.total)]
    const near = Array.from({ length: last - first }, (_, i) => first + i)
    near.forEach(need)
    const shown = [...new Set([...near, list.cursor])].sort((a, b) => a - b).map((index) => rows[index]).filter(Boolean)
    fill(element, built(shown).map((row, i) => set(row, { 'aria-current': shown[i].index === list.cursor && 'true', 'aria-selected': String(ticked.has(shown[i].key)) })))
    set(element, { 'aria-activedescendant': list.cursor >= 0 && `finding-${list.cursor}` })
  }

  function build(row) {
    const file = baseName(row.path)
    const onclick = (event) => (event.target.closest('.tick') || (event.shiftKey && session.mayAct) ? tick(row.index, event.shiftKey) : choose(row.index))
    const place = { id: `finding-${row.index}`, role: 'option', 'aria-posinset': row.index + 1, 'aria-setsize': list.total, style: { '--at': row.index } }
    return h('div', { ...place, class: row.settled ? 'row settled' : 'row', 'data-severity': row.severity, 'data-key': row.key, onclick },
      session.mayAct && h('span', { class: row.dismissible ? 'tick' : 'untickable' }),
      h('div', { class: 'title', title: row.title }, severity(row.severity), h('b', {}, prose(row.title))),
      h('div', { class: 'under' },
        row.repo && h('span', { class: 'repo' }, baseName(row.repo)),
        h('span', { class: 'place', title: row.path }, h('span', {}, row.path.slice(0, -file.length)), h('span', {}, `${file}:${row.line}`)),
        marks(row.marks), h('span', { class: 'rule' }, row.rule)))
  }

  for (const event of ['scroll', 'resize']) addEventListener(event, draw, { signal, passive: true })
  const placed = new ResizeObserver(draw)
  placed.observe(element)
  signal.addEventListener('abort', () => placed.disconnect())
  return list
}
