// Simplified Chinese for the phrases of runs' messages, phases and caps. They are replaced in this order.
import words from './zh.js'

export default [
  // Any run
  [/(?<=^| · |\. )(auth|quota|rate limit|refusal|invalid answer|time-out|too long|cap|stopped): /g, (_, kind) => `${words[kind]}：`],
  [/the run was interrupted; what it finished is kept/g, '运行已中断；已完成的结果均已保留'],
  [/the run was interrupted/g, '运行已中断'],
  [/the run's process ended/g, '运行进程已退出'],
  [/the run's cap of (.+?) leaves no room for another agent; run it again to go on, or raise (\S+?)(?=;| · |$)/g, '已达到本次运行的上限（$1），无法再启动智能体；可继续运行，或调高 $2'],
  [/the workflow's own meta\.budget lowers your caps, and no flag raises that/g, '工作流自身的 meta.budget 降低了上限，命令行参数无法调高'],
  [/the run reached its budget of (\S+) minutes/g, '已达到 $1 分钟的时间预算'],
  [/the run could not be stored: /g, '运行无法保存：'],
  [/there is no agent; set (\S+) or (\S+), or choose one with --agent/g, '没有可用的智能体；请设置 $1 或 $2，或用 --agent 指定'],
  [/no answer within (\S+) \(--timeout\)/g, '$1 内没有回答（--timeout）'],
  [/the agent ended without an answer/g, '智能体未给出回答就结束了'],
  [/^this scan has no agent, so a resume could review nothing more.*/, '此扫描没有智能体，继续运行也无法审查更多内容；请设置密钥或使用 --agent 重新扫描'],
  [/^nothing was started, because the settings have changed since the draft was shown; review it again\. It would now get permission /, '未启动：草稿显示之后设置已有变化，请重新审核。它现在会获得的权限为 '],
  [/^nothing was started, because (.+) has changed since the draft was shown; review it again$/, '未启动：草稿显示之后 $1 已有变化，请重新审核'],
  [/^draft (\S+) has been edited since it was shown; review it again/, '草稿 $1 在显示之后被修改过，请重新审核'],
  [/^run (\S+) has completed; there is nothing to resume$/, '运行 $1 已完成，无需继续'],
  [/^run (\S+) is no draft: it has been started$/, '运行 $1 已启动，不再是草稿'],
  [/^there is no run /, '没有此运行记录：'],
  [/(\S+) was not shown in this run's review, so it is not run; write its name out, as in (.+), and make a repair/, '$1 未在本次审核中显示，因此不会运行；请写明其名称，如 $2，再进行修复'],

  // Findings
  [/^there is no finding (.+) here$/, '此处没有问题 $1'],
  [/^this run ended before it had a report$/, '此运行在生成报告之前就已结束'],
  [/^severity is low, medium, high or critical, not /, '严重程度应为 low、medium、high 或 critical，而不是 '],
  [/^state is new, .*, not /, '状态应为 new、reopened、persisting、dismissed、fixed，或代表前三者的 open，而不是 '],
  [/^since is a date such as (\S+), or a time such as (\S+), not /, '起始时间应形如 $1 或 $2，而不是 '],
  [/ is no order; use one of /, ' 不是排序方式；可用的有 '],
  [/^give a --reason, for whoever reviews the dismissal$/, '请填写理由，供审核此决定的人阅读'],
  [/(\S+) is over, so the dismissal would never hold; give a later day/, '$1 已过，忽略不会生效；请选择更晚的日期'],
  [/the glob (.+) does not match (.+), where the finding (\S+) is; write it from the repository's root/, '通配符 $1 不匹配问题 $3 所在的 $2；请从仓库根目录写起'],
  [/the finding (\S+) comes from an exact rule, which no verifier checks; dismiss it without a lesson/, '问题 $1 来自精确规则，不经过复核；忽略时请不要填写经验'],
  [/^the finding (\S+) is no longer open, so nothing was dismissed; choose again$/, '问题 $1 已被处理，因此未忽略任何问题；请重新选择'],
  [/^this was (\w+) before the change$/, '变更之前为 $1'],
  [/^the change deleted the quoted code$/, '本次变更删除了所引用的代码'],
  [/^no second agent checked this$/, '没有第二个智能体复核此问题'],
  [/^it was dismissed until (\S+)( as: )?/, (_, day, why) => `忽略的有效期至 ${day}${why ? '，理由：' : ''}`],
  [/^its code has changed since it was dismissed( as: )?/, (_, why) => `忽略之后代码已有变化${why ? '，原理由：' : ''}`],

  // Scans
  [/^([\d,]+) findings?, ([\d,]+) sites? unreviewed/, '$1 个问题，$2 个代码片段未审查'],
  [/^(\d+) fixed, (\d+) not$/, '已修复 $1 个，未修复 $2 个'],
  [/^planned (\S+)$/, '已规划 $1'],
  [/^wrote the profile$/, '已生成项目概况'],

  // Scripts and task plans
  [/(\d+) of (\d+) agents gave no answer/g, '$2 个智能体中有 $1 个没有回答'],
  [/^(\d+) of (\d+) tasks done/, '$2 个任务中已完成 $1 个'],
  [/the contract passed/g, '验收通过'],
  [/its repairs have run out \((\d+)\): /g, '修复次数已用完（$1）：'],
  [/no task owns what is missing: /g, '没有任务负责缺失的部分：'],
  [/ is not met: /g, ' 未满足：'],
  [/the check (\S+) failed: /g, '检查 $1 未通过：'],
  [/exit status (\d+)/g, '退出码 $1'],
  [/^accepted: /, '已接受：'],

  // Flows
  [/^waiting for an answer$/, '等待回答'],
  [/^waiting for (.+)$/, '等待 $1 审批'],
  [/^the flow waits for an answer to: /, '流程在等待回答：'],
  [/^the user said no to: /, '用户已拒绝：'],
  [/^the user chose not to run (\S+) again$/, '用户选择不再次运行 $1'],
  [/^(\S+) failed with /, '$1 失败：'],
  [/ has already run, in run (\S+)\./g, ' 已在 $1 中运行过。'],
  [/ was started in run (\S+) and did not end well, but may have taken effect\./g, ' 曾在 $1 中启动但未正常结束，可能已经生效。'],
  [/ Keep that, or run it again\?$/, '保留该结果，还是再次运行？'],
  [/ That is not undone\. Run (.+) as well\?$/, '该操作不会撤销。是否还要运行 $1？'],

  // Caps
  [/([\d,]+) tokens in, ([\d,]+) out/, '输入 $1 token，输出 $2'],
  [/([\d.,]+[kM]?) output tokens/g, '$1 输出 token'],
  [/([\d.,]+[kM]?) tokens\b/g, '$1 token'],
  [/([\d,]+) agents?(?= or |）|$)/g, '$1 个智能体'],
  [/(?<=\d|token|智能体) or (?=\d)/g, ' 或 '],
]
