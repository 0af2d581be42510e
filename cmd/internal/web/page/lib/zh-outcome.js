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
  [/^unknown\b/, '未知'],

  // Notes
  [/^No agent was found, so only the exact rules ran\..*/, '未找到智能体，因此只运行了精确规则。如果只需要这些，请使用 --agent none。'],
  [/^The run was interrupted\..*/, '运行已中断。已完成的结果均已保留，再次执行同一命令会完成其余部分。'],
  [/^The run stopped early\. /, '运行提前结束：'],
  [/^This scan was narrowed \((.+)\), and says nothing of the rest\./, '本次扫描缩小了范围（$1），不能说明其余部分的情况。'],
  [/This report is partial: it is of part (\S+) alone\..*/, '此报告只包含第 $1 部分。去掉 --part 并使用各部分的缓存再次扫描，即可得到完整报告。'],
  [/^This change adds ([\d,]+) lessons? to (\S+), to apply once it is merged\./, '本次变更向 $2 添加了 $1 条经验，合并后生效。'],
  [/^Run the scanner again on this very code, .*/, '请对当前代码重新运行扫描工具，或用 --exclude 排除它不该读取的文件。'],

  // The scope
  ...Object.entries({ 'only in ': '仅限路径 ', 'only for ': '仅限规则 ', 'without ': '不含 ', 'changes since ': '变更起点 ', 'commit ': '提交 ' })
    .map(([english, chinese]) => [new RegExp(`(?<= · |（|; |, )${english}(?!of |--)(?=.*( · |）))`, 'g'), chinese]),

  // Counts
  [/ · no agent · /, ' · 没有智能体 · '],
  [/ and ([\d,]+) more$/, '，另有 $1 处'],
  [/([\d,]+) alerts? not placed/, '$1 条告警未能定位'],
  [/([\d,]+) sites? in ([\d,]+) files?/, '$2 个文件中的 $1 个代码片段'],
  ...Object.entries({
    'new findings?': '个新增问题', 'findings?': '个问题', 'sites?': '个代码片段', 'files?': '个文件', 'alerts?': '条告警', 'agents?': '个智能体',
    new: '个新增', reopened: '个重新出现', fixed: '个已修复', persisting: '个持续存在',
    critical: '个严重', high: '个高危', medium: '个中危', low: '个低危',
    'not placed': '未能定位', 'not verified': '未复核', imported: '条已导入', confirmed: '已确认', refuted: '已否定', dismissed: '已忽略', intended: '有意设计',
    excluded: '已排除', binary: '二进制文件', 'too large': '文件过大', 'reported no usage': '个未报告用量',
    reviewed: '已审查', cached: '来自缓存', 'out of scope': '在范围之外', waived: '已豁免', 'not reviewed': '未审查', skimmed: '已略读', unread: '未读',
  }).map(([english, chinese]) => [new RegExp(`(?<=[\\d%] )${english}\\b`, 'g'), chinese]),
]
