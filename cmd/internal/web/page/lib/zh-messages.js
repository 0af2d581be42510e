// Simplified Chinese for the phrases of runs' messages, phases and caps. They are replaced in this order.
export default [
  // Any run
  [/the run was interrupted; what it finished is kept/g, '运行已中断；已完成的结果均已保留'],
  [/the run was interrupted/g, '运行已中断'],
  [/the run's process ended/g, '运行进程已退出'],
  [/the run's cap of (.+?) leaves no room for another agent; run it again to go on, or raise (\S+?)(?=;|$)/g, '已达到本次运行的上限（$1），无法再启动智能体；可继续运行，或调高 $2'],
  [/the workflow's own meta\.budget lowers your caps, and no flag raises that/g, '工作流自身的 meta.budget 降低了上限，命令行参数无法调高'],
  [/the run reached its budget of (\S+) minutes/g, '已达到 $1 分钟的时间预算'],
  [/the run could not be stored: /g, '运行无法保存：'],
  [/there is no agent; set (\S+) or (\S+), or choose one with --agent/g, '没有可用的智能体；请设置 $1 或 $2，或用 --agent 指定'],
  [/no answer within (\S+) \(--timeout\)/g, '$1 内没有回答（--timeout）'],
  [/the agent ended without an answer/g, '智能体未给出回答就结束了'],
  [/^this scan has no agent, so a resume could review nothing more.*/, '此扫描没有智能体，继续运行也无法审查更多内容；请设置密钥或使用 --agent 重新扫描'],
  [/^nothing was started, because the settings have changed since the draft was shown; review it again\. It would now get permission /, '未启动：草稿显示之后设置已有变化，请重新审核。它现在会获得的权限为 '],
  [/^draft (\S+) has been edited since it was shown; review it again/, '草稿 $1 在显示之后被修改过，请重新审核'],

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
  [/([\d.,]+[kM]?) output tokens/g, '$1 输出 token'],
  [/([\d.,]+[kM]?) tokens\b/g, '$1 token'],
  [/([\d,]+) agents?(?= or |）|$)/g, '$1 个智能体'],
  [/(?<=\d|token|智能体) or (?=\d)/g, ' 或 '],
]
