// The globals of a canvass workflow script. It also has console, setTimeout and clearTimeout.
// A throw in a timer is logged, and so is a rejected promise that nothing ever awaits.
//
// The engine, goja, lacks async generators, `using`, Array.fromAsync and the regular expression flags d and v, and
// fails on [o.f?.(...list)] if f is missing. Intl has only NumberFormat, Collator and ListFormat, in English.
// Built-ins are not frozen.

/** The JSON that the run was given, or undefined. */
declare const args: any

interface AgentOptions {
  /** For display. Changing it, or the phase, makes no call run again. */
  label?: string
  /** The group to show it in, in place of the current phase. */
  phase?: string
  /** A JSON Schema. The answer is then a value that fits it, rather than text. */
  schema?: object
  /** A model's name, or opus, sonnet or haiku. */
  model?: string
  effort?: 'low' | 'medium' | 'high' | 'xhigh' | 'max'
  /** Work in a git worktree cut from HEAD, which is kept if the agent changes it. */
  isolation?: 'worktree'
  /** general-purpose, the read-only Explore and Plan, or one in .claude/agents or .canvass/agents. */
  agentType?: string
  /** An independent result is reused by any run, until what the agent read has changed. */
  cacheMode?: 'chained' | 'independent'
  /** Labels of earlier calls; it waits for the last with each. If one's answer changes, this call is made again. */
  dependsOn?: string | string[]
  /** Can only lower what the user grants. */
  permission?: 'read' | 'edit' | 'shell'
  /** Names of Claude Code's tools. Edit, Write or Bash lowers the permission. */
  disallowedTools?: string | string[]
  /** How long the model may stay silent. It cannot raise a --first-token-timeout that the user gave. */
  stallMs?: number
}

/**
 * Runs one agent, with no conversation behind it, for --timeout at most. Null means that it failed. It throws if no
 * answer fits the schema. A cap on agents or calls throws a WorkflowAgentCapError, and one on dollars or tokens a
 * WorkflowBudgetExceededError. An unknown option is ignored.
 */
declare function agent(prompt: string, options: AgentOptions & { schema: object }): Promise<any>
declare function agent(prompt: string, options?: AgentOptions): Promise<string | null>

/** Starts all, and waits for all. A throw leaves null in its place. */
declare function parallel<T>(thunks: Array<() => T>): Promise<Array<Awaited<T> | null>>

/** Takes each item through the stages on its own. A throw or a null ends that item as null. */
declare function pipeline<T>(items: T[], ...stages: Array<(previous: any, item: T, index: number) => unknown>): Promise<any[]>

/** Runs another script within this run, one level deep, with globals of its own. */
declare function workflow(which: string | { scriptPath: string } | { script: string }, args?: unknown): Promise<any>

declare function phase(title: string): void
declare function log(...parts: unknown[]): void

/** Output tokens, those of scans included, against --token-budget. Each resume counts afresh. */
declare const budget: { readonly total: number | null; spent(): number; remaining(): number }

interface Match { file: string; line: number; text: string }
interface SelectLimits { glob?: string | string[]; maxMatches?: number }

/**
 * Searches tracked and untracked files that git does not ignore. Paths are from the root. Changed files include
 * uncommitted ones, and no deleted ones. Over 4,096 results is an error; maxMatches instead cuts the list and logs that.
 */
declare function select(query: SelectLimits & { grep: string | string[] | RegExp; ignoreCase?: boolean; fixedString?: boolean }): Promise<Match[]>
declare function select(query: SelectLimits & ({ files: string | string[] } | { changed: string })): Promise<string[]>

interface Site { id: string; file: string; name: string; line: number; endLine: number; rules: string[]; text: string }
interface Shard {
  id: string
  files: string[]
  sites: Site[]
  /** All of its sites, ready for a prompt. */
  code: string
}

/** Groups the blocks around some lines, or whole files, into stable shards of at most 16 KB. */
declare function shard(signals: Array<string | { file: string; line: number; rule?: string }>): Promise<Shard[]>

interface ScanOptions {
  scan?: string | string[]
  goal?: string
  path?: string
  base?: string
  all?: boolean
  failOn?: 'none' | 'low' | 'medium' | 'high' | 'critical'
}

/** Runs a whole scan within this run's caps, with the cache of `canvass scan`, and gives the report of --format json. */
declare function scan(options?: string | ScanOptions): Promise<any>
