// A workflow's value, which the server has laid out as a tree with no link or image.
import { get } from '../lib/api.js'
import { h } from '../lib/dom.js'
import { loading } from '../lib/widgets.js'

const build = ({ tag, text, skip, children = [] }) => (tag ? h(tag, { start: skip && skip + 1 }, text, children.map(build)) : text)

export function open(run, signal) {
  return { element: loading(get(`${run.path}/result`, signal), (nodes) => h('article', { class: 'card document' }, nodes?.map(build))) }
}
