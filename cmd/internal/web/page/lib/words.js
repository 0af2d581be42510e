// Text and figures in the browser's language. English text is its own key; zh.js has the Chinese.

const chinese = navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag))?.toLowerCase().startsWith('zh')
const locale = chinese ? 'zh-CN' : 'en'
const translations = new Map(Object.entries(chinese ? (await import('./zh.js')).default : {}))
const phrases = chinese ? (await import('./zh-messages.js')).default : []
const outcomes = chinese ? (await import('./zh-outcome.js')).default : []
document.documentElement.lang = locale

// t translates a text and fills in its {names}. In "one|many", the value n chooses.
export function t(text, values = {}) {
  const [one, many = one] = (translations.get(text) ?? text).split('|')
  return (values.n === 1 ? one : many).replace(/\{(\w+)\}/g, (_, name) => (typeof values[name] === 'number' ? number(values[name]) : values[name]))
}

// said translates what the server said, if it is a word or a sentence that is known here.
export const said = (text) => translations.get(text) ?? text

// phase translates the name of a phase, if canvass itself has one of that name.
export const phase = (name) => translations.get(`phase: ${name}`) ?? name

// told translates the known phrases of a message that canvass has put together. The rest, such as a script's own error, stays.
export const told = (message) => translations.get(message) ?? replaced(message ?? '', phrases)

// reported does the same for a line of a scan's outcome.
export const reported = (line) => replaced(told(line), outcomes)

const replaced = (message, all) => all.reduce((text, [phrase, translation]) => text.replace(phrase, translation), message)

export const number = (n) => String(n).replace(/\B(?=(\d{3})+$)/g, ',')

const scaled = (n, units) => {
  const [size, unit] = units.find(([size]) => n >= size) ?? [1, '']
  return `${Number((n / size).toPrecision(3))}${unit}`
}

export const brief = (n) => (n < 10_000 ? number(n) : scaled(n, [[1e6, 'M'], [1e3, 'k']]))
export const size = (bytes) => (bytes < 1000 ? `${bytes} B` : scaled(bytes, [[1e9, ' GB'], [1e6, ' MB'], [1e3, ' KB']]))
export const dollars = (usd) => (usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`)

// cost never shows an unknown cost as zero, nor a part as the total.
export function cost({ usage, calls }) {
  if (!usage.unpriced && !calls?.unreported) return dollars(usage.usd)
  return usage.usd >= 0.005 ? `≥ ${dollars(usage.usd)}` : t('unknown')
}

export function duration(millis) {
  const seconds = Math.max(millis, 0) / 1000
  if (seconds < 60) return t('{s}s', { s: seconds < 0.05 ? '<0.1' : seconds < 10 ? seconds.toFixed(1) : Math.floor(seconds) })
  const minutes = Math.floor(seconds / 60)
  return minutes < 60 ? t('{m}m {s}s', { m: minutes, s: Math.floor(seconds % 60) }) : t('{h}h {m}m', { h: Math.floor(minutes / 60), m: minutes % 60 })
}

export function moment(time) {
  const date = new Date(time)
  const two = (n) => String(n).padStart(2, '0')
  return `${date.getFullYear()}-${two(date.getMonth() + 1)}-${two(date.getDate())} ${two(date.getHours())}:${two(date.getMinutes())}`
}
