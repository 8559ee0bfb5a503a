import type { ExtrasError } from "../../../backend";
import type { Wording } from "./wording";

export const extras: Wording<ExtrasError> = {
  task_left_running: ({ server }) => `Berth 关闭时 ${server} 仍在处理此任务。点击“继续”即可接着等待。`,
  task_server_gone: ({ server }) => `${server} 的配置已更改或未加载，无法继续它的任务。`,
  resource_too_large: ({ mebibytes }) => `文本超过 ${mebibytes} MiB 的上限。请让模型分段读取。`,
};
