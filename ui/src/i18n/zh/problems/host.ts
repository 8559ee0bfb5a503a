import type { HostError } from "../../../backend";
import type { Wording } from "./wording";

export const host: Wording<HostError> = {
  unknown_server: ({ name, known }) => `没有名为 ${name} 的服务器。此项目的服务器：${known.join("、") || "无"}。`,
  server_off: ({ name }) => `${name} 已在其配置中停用。`,
  nothing_to_revoke: ({ name }) => `${name} 在此项目中没有获得批准。`,
  no_sign_in: ({ name }) => `当前没有正在进行的 ${name} 登录。`,
  project_closed: ({ folder }) => `${folder} 已不再打开。`,
  conversation_elsewhere: ({ folder }) =>
    `该对话属于另一个项目。请打开${folder === null ? "不带项目的窗口" : ` ${folder} `}后继续。`,
  message_empty: () => "消息为空。",
  message_too_large: ({ limit_mib }) => `消息超过 ${limit_mib} MiB。请把文本存为文件，再让模型读取。`,
  question_gone: () => "该请求已失效。",
  closing: () => "Berth 正在退出。",
  home_differs: ({ shell_home, home }) =>
    `你的 shell 把 DEEPAGENTS_HOME 设为 ${shell_home}，但此窗口使用的是 ${home}。在该 shell 中用 berth 启动即可使用同一目录。`,
  debug_log_failed: ({ path, detail }) => `无法创建调试日志 ${path}：${detail}`,
  link_refused: ({ url }) => `只能打开网页和邮件链接，而 ${url} 两者都不是。`,
  browser_failed: ({ detail }) => `浏览器未能打开：${detail}`,
  export_failed: ({ path, detail }) => `无法写入 ${path}：${detail}`,
};
