import type { ModelError } from "../../../backend";
import type { Wording } from "./wording";

export const model: Wording<ModelError> = {
  no_model: () => "还没有设置模型。请先选择一个模型。",
  model_name_invalid: ({ name }) => `“${name}”不是完整的模型名称。请写成“提供商:模型”，例如 deepseek:deepseek-flash。`,
  provider_unknown: ({ provider, known }) =>
    `没有名为“${provider}”的提供商。请使用 ${known} 之一，或在 config.toml 的 [models.providers.${provider}] 下为它设置 base_url。`,
  provider_id_invalid: ({ provider }) => `“${provider}”不能用作提供商名称。请使用字母、数字、- 和 _。`,
  provider_address_invalid: ({ provider }) => `${provider} 的地址无效，必须是以 http:// 或 https:// 开头的网址。`,
  model_key_missing: ({ provider, variable }) => `${provider} 需要 API 密钥。请设置 ${variable}，或在设置中输入密钥。`,
  model_key_invalid: ({ provider }) => `${provider} 的密钥中有空格或不应出现的字符。请重新复制。`,
  model_key_needed: ({ base_url, provider }) =>
    `位于 ${base_url} 的 ${provider} 需要 API 密钥，但此地址还没有密钥。请在设置中输入。`,
  model_key_refused: ({ provider, detail }) => `${provider} 不接受此 API 密钥：${detail}`,
  model_quota_spent: ({ provider, detail }) => `${provider} 的余额或配额已用完。请充值，或选择其他模型：${detail}`,
  model_rate_limited: ({ provider, detail }) => `${provider} 正在限制请求频率。请稍后重试：${detail}`,
  model_unavailable: ({ provider, detail }) => `${provider} 过载或出现故障。请稍后重试：${detail}`,
  model_not_found: ({ provider, detail }) => `${provider} 没有此模型，或此地址不存在。请检查名称和地址：${detail}`,
  model_request_refused: ({ provider, detail }) => `${provider} 拒绝了请求：${detail}`,
  model_unreachable: ({ base_url, provider, detail }) =>
    `无法连接位于 ${base_url} 的 ${provider}。请检查地址和网络：${detail}`,
  model_reply_unreadable: ({ provider, detail }) =>
    `${provider} 返回的内容不符合其接口格式。请检查地址和接口类型：${detail}`,
  model_stream_cut: ({ provider }) => `${provider} 的回答中途断开。请重试。`,
  model_stalled: ({ provider, seconds }) => `${provider} 已有 ${seconds} 秒没有发送任何内容。请重试。`,
  model_answer_endless: ({ provider, megabytes }) => `${provider} 的回答超过 ${megabytes} MB 仍未结束，已被停止。`,
  model_too_many_tools: ({ count, provider, limit }) =>
    `当前提供了 ${count} 个工具，而 ${provider} 最多接受 ${limit} 个。请停用某个服务器，或取消固定一些工具。`,
  context_overflow: () => "对话已超出此模型的上下文。请开始新对话，或选择上下文更大的模型。",
};
