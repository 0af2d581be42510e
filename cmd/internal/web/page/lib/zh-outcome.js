// Simplified Chinese for the phrases of a scan's outcome. They are replaced in this order.
export default [
  // The headline
  [/^Incomplete: some code was not reviewed/, '扫描不完整：部分代码未审查'],
  [/^Incomplete: /, '扫描不完整：'],
  [/^So far, /, '目前有 '],
  [/^No new findings$/, '没有新增问题'],
  [/^No findings in (.+)/, '在 $1中未发现问题'],
  [/^Nothing reviewed: no rule selected any code/, '未审查任何内容：没有规则选中代码'],
  [/^Nothing reviewed: no site is in scope/, '未审查任何内容：范围内没有代码片段'],
  [/^Since the last scan: /, '自上次扫描以来：'],
  [/^Dismissed after this scan: /, '此次扫描之后已忽略：'],
  [/nothing new or fixed/, '没有新增或修复'],
  [/([\d,]+) of ([\d,]+) sites? not reviewed/, '$2 个代码片段中有 $1 个未审查'],
  [/([\d,]+) files? not fully skimmed/, '$1 个文件未完全略读'],
  [/([\d,]+) findings? not verified/, '$1 个问题未复核'],
  [/([\d,]+) dismissals? awaiting approval/, '$1 项忽略待批准'],
  [/: (critical|high|medium|low)(?=;|$)/, ': 1 $1'],

  // The gate, and what to do
  [/^failed: (.+) at or above (\w+)$/, '未通过：$1达到或超过 $2'],
  [/^passed: no (new )?finding at or above (\w+)$/, (_, fresh, severity) => `通过：没有${fresh ? '新增' : ''}问题达到或超过 ${severity}`],
  [/^undecided: the scan is incomplete/, '未定：扫描不完整'],
  [/^off; --fail-on sets one/, '未启用；可用 --fail-on 设置'],
  [/^Run the same command again: /, '请再次执行同一命令：'],
  [/^Fix what the error names, then run the command again: /, '请先解决错误中指出的问题，再重新执行命令：'],
  [/it pays only for what is missing\./, '只有缺少的部分会产生费用。'],
  [/^Connect a model to review the rest: set (\S+) or (\S+), or choose one with --agent\./, '连接模型以审查其余部分：请设置 $1 或 $2，或用 --agent 指定。'],
  [/^No skim ran\. /, '未进行略读。'],
  [/In real projects, .* selectors pick\. /, '在真实项目中，约一半的已知漏洞位于所选代码之外。'],
  [/Say in the scan's file, under "skim", what deserves a review, and give/, '请在扫描文件的 skim 中说明哪些代码值得审查，然后give'],
  [/[Gg]ive --skim on to have a small model read the rest\./, '使用 --skim on 让小模型阅读其余代码。'],
  [/^There is no rule for (.+), so this scan says little about that code\./, '没有针对 $1 的规则，因此本次扫描难以说明这些代码的情况。'],
  [/^nothing: no agent ran$/, '无：没有运行智能体'],
  [/([\d,]+) tokens in, ([\d,]+) out/, '输入 $1 token，输出 $2'],
  [/^unknown\b/, '未知'],

  // Counts
  [/ · no agent · /, ' · 没有智能体 · '],
  [/ and ([\d,]+) more$/, '，另有 $1 处'],
  [/([\d,]+) sites? in ([\d,]+) files?/, '$2 个文件中的 $1 个代码片段'],
  ...Object.entries({
    'new findings?': '个新增问题', 'findings?': '个问题', 'sites?': '个代码片段', 'files?': '个文件', 'alerts?': '条告警', 'agents?': '个智能体',
    new: '个新增', reopened: '个重新出现', fixed: '个已修复', persisting: '个持续存在',
    critical: '个严重', high: '个高危', medium: '个中危', low: '个低危',
    reviewed: '已审查', cached: '来自缓存', 'out of scope': '在范围之外', waived: '已豁免', 'not reviewed': '未审查', skimmed: '已略读', unread: '未读',
  }).map(([english, chinese]) => [new RegExp(`(?<=[\\d%] )${english}\\b`, 'g'), chinese]),
]
