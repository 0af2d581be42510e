// The part of Intl that scripts use for prompts and for sorting. Every locale is English.
(function (compare) {
  function NumberFormat(_locale, options = {}) {
    const percent = options.style === 'percent'
    const money = options.style === 'currency'
    const least = options.minimumFractionDigits ?? Math.min(money ? 2 : 0, options.maximumFractionDigits ?? 2)
    const most = options.maximumFractionDigits ?? Math.max(least, percent ? 0 : money ? 2 : 3)
    const unit = !money ? '' : ({ USD: '$', EUR: '€', GBP: '£' }[options.currency] ?? `${options.currency}\u00a0`)
    return {
      format(value) {
        const number = Number(value) * (percent ? 100 : 1)
        if (!Number.isFinite(number)) return String(number).replace('Infinity', '∞')
        const [whole, fraction = ''] = Math.abs(number).toFixed(most).split('.')
        const grouped = options.useGrouping === false ? whole : whole.replace(/\B(?=(\d{3})+$)/g, ',')
        const digits = fraction.replace(/0+$/, '').padEnd(least, '0')
        return (number < 0 ? '-' : '') + unit + grouped + (digits && `.${digits}`) + (percent ? '%' : '')
      },
    }
  }

  function Collator(_locale, { numeric, sensitivity } = {}) {
    function key(value) {
      let text = String(value)
      if (sensitivity === 'base' || sensitivity === 'accent') text = text.toLowerCase()
      if (sensitivity === 'base' || sensitivity === 'case') text = text.normalize('NFD').replace(/[\u0300-\u036f]/g, '')
      return numeric ? text.replace(/\d+/g, (digits) => digits.padStart(32, '0')) : text
    }
    return { compare: (a, b) => compare.call(key(a), key(b)) }
  }

  function ListFormat(_locale, { type } = {}) {
    const word = type === 'disjunction' ? 'or' : 'and'
    return {
      format([...items]) {
        return items.length < 3 ? items.join(` ${word} `) : `${items.slice(0, -1).join(', ')}, ${word} ${items.at(-1)}`
      },
    }
  }

  return { NumberFormat, Collator, ListFormat }
})
