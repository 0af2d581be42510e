// Installs a script's globals. They are properties of the global object, so a
// script may declare names of its own over them.
(function (host) {
  const MAX_MEMBERS = 4096
  const { parse, stringify: write } = JSON
  const stringify = (value, tooDeep = host.refuseNesting) => write(value, host.watchDepth(tooDeep))
  const { isArray } = Array
  const all = Promise.all.bind(Promise)

  function failure(name, message, trace) {
    const error = name === 'TypeError' ? new TypeError(message) : new Error(message)
    error.name = name
    if (trace) error.stack = `${name}: ${message}\n${trace}`
    return error
  }

  function giveUp() {
    throw new RangeError('nested too deeply')
  }

  function show(value) {
    if (typeof value === 'string') return value
    if (value instanceof Error) return `${value.name}: ${value.message}`
    try {
      return (typeof value === 'object' && stringify(value, giveUp)) || String(value)
    } catch {
      return Object.prototype.toString.call(value)
    }
  }

  const explain = (error) => host.describe(show(error), String(error?.stack ?? ''))
  const log = (...parts) => void host.log(parts.map(show).join(' '))
  const isObject = (value) => typeof value === 'object' && value !== null && !isArray(value)

  async function agent(prompt, options) {
    if (typeof prompt !== 'string' || !prompt.trim()) throw new TypeError('agent() takes a prompt: a string that is not empty')
    if (!isObject((options ??= {}))) throw new TypeError('the options of agent() are an object')
    const text = (value) => (value == null ? undefined : String(value))
    return parse(await host.agent(prompt, stringify({ ...options, label: text(options.label), phase: text(options.phase) })))
  }

  const budget = Object.freeze({
    get total() {
      return host.total() > 0 ? host.total() : null
    },
    spent: () => host.spent(),
    remaining: () => (host.total() > 0 ? Math.max(0, host.total() - host.spent()) : Infinity),
  })

  // Runs work(member, index) for each member, in a branch of its own. A throw leaves null.
  async function fanOut(name, members, work) {
    if (members.length === 0) return []
    if (members.length > MAX_MEMBERS) {
      throw new RangeError(`${name}() takes at most ${MAX_MEMBERS} members, and got ${members.length}; give each agent several`)
    }
    if (budget.remaining() === 0) throw failure('WorkflowBudgetExceededError', `the budget of ${budget.total} output tokens is spent`)
    if (host.calls() >= host.maxCalls()) {
      throw failure('WorkflowAgentCapError', `the script has made its ${host.maxCalls()} calls of agent(); raise --max-agents`)
    }
    const fan = host.fork()
    const told = new Set()
    await null
    const results = await all(members.map((member, index) => host.branch(fan, async () => {
      try {
        return await work(member, index)
      } catch (error) {
        if (!told.has(show(error))) log(`${name}[${index}] gave null: ${explain(error)}`)
        told.add(show(error))
        return null
      }
    })))
    host.join(fan)
    return results
  }

  async function parallel(thunks) {
    if (!isArray(thunks) || [...thunks].some((thunk) => typeof thunk !== 'function')) {
      throw new TypeError('parallel() takes an array of functions, such as items.map((item) => () => agent(…))')
    }
    return fanOut('parallel', [...thunks], (thunk) => thunk())
  }

  async function pipeline(items, ...stages) {
    if (!isArray(items) || stages.some((stage) => typeof stage !== 'function')) {
      throw new TypeError('pipeline() takes an array of items, and then a function for each stage')
    }
    return fanOut('pipeline', [...items], async (item, index) => {
      let value = await item
      for (const stage of stages) {
        if (value === null) break
        value = await stage(value, item, index)
      }
      return value
    })
  }

  async function workflow(which, args) {
    const { scriptPath, script, name } = typeof which === 'string' ? { name: which } : (which ?? {})
    const given = scriptPath || script || name
    if (typeof given !== 'string' || !given) throw new TypeError('workflow() takes a name, { scriptPath } or { script }')
    return parse(await host.workflow(given, !scriptPath && script ? script : '', stringify(args) ?? ''))
  }

  const ask = async (op, input) => parse(await host.ask(op, stringify(input) ?? 'null'))

  function select(query) {
    const pattern = query?.grep
    return ask('select', pattern instanceof RegExp ? { ignoreCase: pattern.ignoreCase, ...query, grep: pattern.source } : query)
  }

  function setTimeout(callback, delay, ...rest) {
    if (typeof callback !== 'function') throw new TypeError('setTimeout() takes a function')
    return host.setTimer(() => {
      try {
        callback(...rest)
      } catch (error) {
        log(`a timer threw: ${explain(error)}`)
      }
    }, Math.min(Math.max(Number(delay) || 0, 0), 2 ** 31))
  }

  Object.assign(globalThis, {
    agent, parallel, pipeline, workflow, select, budget, log, setTimeout,
    shard: (signals) => ask('shard', signals),
    scan: (options) => ask('scan', typeof options === 'string' ? { scan: options } : (options ?? {})),
    phase: (title) => void host.phase(String(title)),
    clearTimeout: (id) => void host.clearTimer(Number(id) || 0),
    console: { log, info: log, warn: log, error: log, debug: log },
  })

  // No text becomes code, so what a reviewer reads is all that runs.
  const refuse = () => function () {
    throw new EvalError('a script cannot run text as code')
  }
  for (const example of [function () {}, async function () {}, function* () {}]) {
    const prototype = Object.getPrototypeOf(example)
    Object.defineProperty(prototype, 'constructor', { value: Object.assign(refuse(), { prototype }) })
  }
  globalThis.Function = refuse.constructor
  globalThis.eval = refuse()
  delete globalThis.GoError

  // The engine lacks these, and most scripts never need them.
  let loaded
  const compare = String.prototype.localeCompare
  const intl = () => (loaded ??= host.locale()(compare))
  Object.defineProperty(globalThis, 'Intl', { get: intl, configurable: true })
  Number.prototype.toLocaleString = BigInt.prototype.toLocaleString = function (locale, options) {
    return new (intl().NumberFormat)(locale, options).format(this)
  }
  String.prototype.localeCompare = function (other, locale, options) {
    return options ? new (intl().Collator)(locale, options).compare(this, other) : compare.call(this, other)
  }

  function begin(main, args, returned, threw) {
    globalThis.args = args === '' ? undefined : parse(args)
    main()
      .then((value) => returned(stringify(value) ?? 'null'))
      .catch((error) => threw(String(error?.name ?? 'Error'), show(error), String(error?.stack ?? '')))
  }

  return { begin, failure, explain }
})
