import type { ComposeError } from "../../../backend";
import type { Wording } from "./wording";

export const compose: Wording<ComposeError> = {
  attachment_unsupported: ({ name }) => `${name} 既不是文本，也不是 PNG、JPEG、GIF 或 WebP 图片，无法添加为附件。`,
  attachment_too_large: ({ name, limit_mib }) => `${name} 超过了此类附件 ${limit_mib} MiB 的上限。`,
  attachment_unreadable: ({ name, detail }) => `无法添加附件 ${name}：${detail}`,
  attachment_outside: ({ name }) => `${name} 不是项目内的文件。把它拖到窗口上即可添加。`,
  attachment_secret: ({ name }) => `${name} 含有密钥，或从名称看可能含有密钥，因此不会发送。请只粘贴需要的行。`,
  too_many_attachments: ({ limit }) => `一条消息最多可带 ${limit} 个附件。`,
  no_such_message: () => "此对话中没有这条消息。",
  turn_running: () => "此对话正在运行。请先停止或等它结束，再重试。",
};
