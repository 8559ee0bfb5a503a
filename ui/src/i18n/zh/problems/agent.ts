import type { AgentError } from "../../../backend";
import type { Wording } from "./wording";

export const agent: Wording<AgentError> = {
  history_damaged: ({ path, detail }) =>
    `${path} 中的历史记录已损坏（${detail}）。请退出所有 Berth 后重新启动，届时会检查该文件；若无法使用，会将其另存。`,
  history_set_aside: ({ path }) =>
    `历史记录已损坏，Berth 已新建一份。旧文件保留为 ${path}。审批规则也存放在其中，请到“设置”中检查。`,
  history_too_new: ({ path }) => `${path} 中的历史记录由更新版本的 Berth 写入。请升级 Berth 后再打开。`,
  history_unusable: ({ path, detail }) =>
    `Berth 无法使用 ${path} 中的历史记录：${detail}。请检查磁盘剩余空间和文件夹权限。`,
  no_such_conversation: ({ id }) => `没有 ID 为 ${id} 的对话。`,
  conversation_busy: () => "另一个 Berth 进程正在此对话中运行。请等它结束，或开始新对话。",
  no_such_call: ({ item }) => `此对话中没有 ID 为 ${item} 的调用。`,

  step_limit: ({ steps }) => `本轮已达到 ${steps} 步的上限。`,
  time_limit: ({ seconds }) => `本轮已达到 ${seconds} 秒的上限。`,
  token_limit: ({ tokens }) => `本轮已达到 ${tokens} token 的上限。`,
  cost_limit: ({ cost_usd }) => `本轮已达到 ${cost_usd} 美元的费用上限。`,
  call_limit: ({ tool, calls }) => `本轮调用 ${tool} 已达到 ${calls} 次的上限。`,
  repeated_failure: ({ tool }) => `对 ${tool} 的同一调用连续失败三次，本轮已停止。`,
  answer_cut_off: () => "回答达到模型的输出上限而被截断。点击继续以获取其余部分。",
  answer_declined: () => "模型或其提供商拒绝回答。请换个说法，或选择其他模型。",
  answer_empty: () => "模型的回答为空。点击继续再问一次，或选择其他模型。",

  waiting_for_servers: () => "正在等待服务器启动。",
  waiting_for_server: ({ server }) => `正在等待 ${server} 启动。`,
  summarising: () => "较早的对话已超出模型的上下文，正在总结。",
  classifying: () => "正在用自动模式的模型检查这些调用。",
  asking_again: ({ seconds, attempt, cause }, word) =>
    `${seconds} 秒后再次请求模型（第 ${attempt} 次重试）。${word(cause)}`,

  tool_changed: ({ tool }) => `${tool} 有改动。在你查看改动之前，它不算只读，你的允许规则对它也不生效。`,
  not_read_only: () => "此工具未标记为只读，可能会做出更改。",
  rule_asks: () => "你的一条规则要求在此调用前询问。",
  rule_folder_reached: ({ folder }) => `此调用可能涉及 ${folder}，而你的一条规则限制了该文件夹。`,
  rule_used_up: ({ calls }) => `你的规则允许此工具每轮调用 ${calls} 次，次数已用完。`,
  arguments_hold_secret: ({ names }) => `参数中含有未提供给此工具的密钥：${names}。`,
  touches_secret_file: ({ path }) => `此调用涉及 ${path}，其中可能含有密钥。`,
  touches_protected_file: ({ path }) => `此调用可能写入 ${path}，它决定了 Git 或 Berth 会运行什么。`,
  classifier_doubts: ({ detail }) => `自动模式没有允许此调用。${detail}`,
  classifier_unclear: () => "自动模式对此调用没有明确结论，请你来决定。",
  classifier_failed: ({ cause }, word) => `自动模式无法检查此调用。${word(cause)}`,

  no_such_tool: ({ name }) => `没有名为 ${name} 的可用工具。`,
  arguments_not_json: ({ detail }) => `参数不是 JSON 对象：${detail}。`,
  arguments_invalid: ({ detail }) => `参数不符合工具的 schema：${detail}。`,
  call_cut_off: () => "发起此调用的回答被截断，因此调用没有运行。",
  rule_denies: () => "你的一条规则拒绝了此调用。",
  flag_denies: ({ tool }) => `${tool} 已被 --deny-tool 拒绝。`,
  flag_needed: ({ tool }) => `${tool} 需要批准，但无界面运行时无人可问。传入 --allow-tool ${tool} 即可允许。`,
  person_needed: ({ detail }) => `${detail} 这只能由你在窗口中允许，--allow-tool 对此无效。`,
  user_denied: () => "你拒绝了此调用。",
  user_denied_with_note: ({ note }) => `你拒绝了此调用，并说明：${note}`,
  call_not_started: () => "调用在运行前被取消。",
  call_stopped: () => "调用在运行中被取消，可能已部分生效。",
  call_timed_out: ({ server, seconds }) => `${server} 在 ${seconds} 秒内没有响应，调用已取消，可能已部分生效。`,
  call_outcome_unknown: ({ server }) => `${server} 在调用期间断开，结果未知。重试之前请先确认它是否已生效。`,
  call_needs_sign_in: ({ server }) => `需要先登录 ${server} 才能使用它的工具。`,
  call_interrupted: () => "Berth 在调用运行期间退出，不确定它是否已生效。重试之前请先确认。",
  call_interrupted_early: () => "Berth 在调用运行之前退出了。",
  result_withheld: ({ names }) => `工具已运行，但结果中含有密钥（${names}），因此没有发送给模型。`,

  rule_bad_folder: ({ text }) => `“${text}”不是文件夹的完整路径。`,
  rule_bad_host: ({ text }) => `“${text}”不是主机名。请写成 example.com 或 localhost:3000 这样的形式。`,
  rule_bad_prefix: ({ text }) => `“${text}”不能用作命令前缀。请写出一条简单命令的开头几个词，例如 git status。`,
};
