import type { Dictionary } from "../index.svelte";

export const apps: Dictionary["apps"] = {
  open: "打开界面",
  ownWindow: "将在独立窗口中运行。",
  wantsAddresses: "此界面请求访问以下地址，并可能把它得到的内容发送过去：",
  allowAndOpen: "允许并打开",
  viewOf: (title) => `${title} 的界面`,
  offline: "不联网",
  reaches: (addresses) => `可访问 ${addresses.join("、")}`,
  refused: (entries) => `以下地址未指明具体站点，不予放行：${entries.join("、")}`,
  answerInBerth: "到主窗口处理",
  askedBy: (tool) => `来自 ${tool} 界面的请求`,
  linkQuestion: (site) => (site ? `在浏览器中打开 ${site}？` : "打开此链接？"),
  openLink: "打开链接",
  messageQuestion: "以你的名义发送这条消息？",
  sendMessage: "以我的名义发送",
};
