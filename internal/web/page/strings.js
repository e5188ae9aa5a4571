// The pages' own words. Findings, plans and verdicts come from the engine, already translated.
/** @import { Language } from './types.js' */

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`

const en = {
  doctor: 'Doctor',
  profile: (/** @type {string} */ name) => `Profile ${name}`,
  openDoctor: 'Open Doctor',
  close: 'Close',
  cancel: 'Cancel',
  dismiss: 'Dismiss',
  copy: 'Copy',
  copied: 'Copied',
  copyCommand: (/** @type {string} */ command) => `Copy ${command}`,
  about: (/** @type {string} */ action, /** @type {string} */ subject) => `${action}: ${subject}`,
  list: (/** @type {string[]} */ ...parts) => parts.join(', '),

  glance: {
    checking: 'Checking',
    unreachable: 'Unavailable',
    broken: 'Needs repair',
    stopped: 'Stopped',
    mute: 'No replies',
    restart: 'Needs restart',
    warning: 'Warnings',
    healthy: 'Healthy',
  },
  verdict: {
    checking: 'Checking the Harness',
    unreachable: 'The Doctor cannot be reached',
    broken: 'The Harness needs repair',
    stopped: 'The Harness is not running',
    mute: 'The Harness gets no replies',
    restart: 'The Harness needs a restart',
    warning: 'The Harness works, with warnings',
    healthy: 'The Harness is healthy',
  },
  noFaults: 'No errors or warnings were found.',
  errors: (/** @type {number} */ count) => counted(count, 'error'),
  warnings: (/** @type {number} */ count) => counted(count, 'warning'),
  restartReason: 'Files that it reads only at its start have changed.',
  muteReason: 'Its last request to the model failed.',
  hostSilent: 'The Harness does not answer.',
  rescueSilent: 'This page’s server has ended. `dsh-doctor ui` starts a new one.',
  staleAddress: 'This address is incomplete or out of date. Open the one that `dsh-doctor ui` printed.',
  useTerminal: 'You can check and repair the Harness from a terminal:',
  findRepairs: 'Find repairs',
  fullCheck: 'Run a full check',
  start: 'Start the Harness',
  openHarness: 'Open the Harness',
  restart: 'Restart the Harness',
  restartQuestion: 'Restart the Harness?',
  restartWarning: 'Tasks that are running will stop. The Doctor first checks that the Harness will start again. One that you started with dsh then runs in the background, where the Doctor restarts and repairs it, until `dsh-doctor stop`.',
  restartNow: 'Restart now',
  restartLost: 'The Harness has not come back. `dsh-doctor status` says why.',
  working: {
    check: 'Trying a boot on a copy of your files…',
    plan: 'Working out the changes…',
    apply: 'Making the changes and checking them…',
    diff: 'Comparing with the checkpoint…',
    checkpoint: 'Trying a boot, then saving a checkpoint…',
    probe: 'Waiting for the model…',
    start: 'Starting the Harness…',
    restart: 'Restarting. This page will reload by itself…',
  },

  reviewRepairs: 'Review the repairs',
  reviewRollback: 'Review the rollback',
  reviewEnable: (/** @type {string} */ plugin) => `Switch ${plugin} back on`,
  applyRepairs: (/** @type {number} */ count) => `Apply ${counted(count, 'repair')}`,
  confirmRollback: 'Confirm rollback',
  confirmEnable: 'Confirm',
  cause: (/** @type {string} */ title) => `Cause: ${title}`,
  irreversible: 'Cannot be undone',
  done: (/** @type {string} */ title) => `Done: ${title}`,
  undo: 'Undo',
  checkAgain: 'Check again',
  fileStatus: { added: 'added', removed: 'removed', changed: 'changed' },
  absent: 'none',

  findings: 'Findings',
  severity: { error: 'Error', warning: 'Warning', info: 'Note' },
  notes: (/** @type {number} */ count) => counted(count, 'note'),
  evidence: 'What it printed',
  inTerminal: 'From a terminal',

  model: 'Model',
  probeHint: 'Sends one tiny request with your key, outside any session.',
  probe: 'Test the model',
  probeAgain: 'Test the model again',

  plugins: 'Plugins',
  noLivePlugins: 'Plugin states show here while the Harness runs.',
  shippedPlugins: (/** @type {number} */ count) => `${counted(count, 'more plugin')} from the Harness itself`,
  phase: { active: 'Active', pending: 'Waiting', loading: 'Loading', unloading: 'Unloading', failed: 'Failed', off: 'Off', idle: 'Not loaded' },

  switchedOff: 'Switched off by the Doctor',
  switchOn: 'Switch back on',
  switchOff: 'Switch off',
  reviewSwitchOff: 'Switch a plugin off',
  blankPageHint: 'If the Harness’s page says “Failed to load plugins”, switch off the plugin that it names.',

  checkpoints: 'Checkpoints',
  checkpointHint: 'Saved copies of your configuration to go back to.',
  saveCheckpoint: 'Save a checkpoint',
  olderCheckpoints: (/** @type {number} */ count) => counted(count, 'older checkpoint'),
  kind: { healthy: 'Healthy', 'pre-repair': 'Before a change', manual: 'Not verified' },
  pinned: 'Always kept',
  compare: 'Compare',
  changedSince: 'Changed since this checkpoint:',
  unchanged: 'Nothing has changed since this checkpoint.',
  rollBack: 'Roll back',

  promptFailed: 'That did not go through',
  explaining: 'The Doctor is looking for the cause…',
  unexplained: 'The Doctor cannot tell why from here. Open it to run a full check or test the model.',
}

/** @typedef {typeof en} Strings */

/** @type {Strings} */
const zh = {
  doctor: '诊断',
  profile: (name) => `当前 profile：${name}`,
  openDoctor: '打开诊断',
  close: '关闭',
  cancel: '取消',
  dismiss: '忽略',
  copy: '复制',
  copied: '已复制',
  copyCommand: (command) => `复制 ${command}`,
  about: (action, subject) => `${action}：${subject}`,
  list: (...parts) => parts.join('，'),

  glance: {
    checking: '检查中',
    unreachable: '不可用',
    broken: '需要修复',
    stopped: '未运行',
    mute: '无法对话',
    restart: '需要重启',
    warning: '有警告',
    healthy: '正常',
  },
  verdict: {
    checking: '正在检查 Harness',
    unreachable: '无法连接 Doctor',
    broken: 'Harness 需要修复',
    stopped: 'Harness 未在运行',
    mute: 'Harness 无法对话',
    restart: 'Harness 需要重启',
    warning: 'Harness 可以使用，但有警告',
    healthy: 'Harness 一切正常',
  },
  noFaults: '未发现错误或警告。',
  errors: (count) => `${count} 个错误`,
  warnings: (count) => `${count} 个警告`,
  restartReason: '只在启动时读取的文件已有改动。',
  muteReason: '最近一次模型请求失败了。',
  hostSilent: 'Harness 没有响应。',
  rescueSilent: '此页面的服务已结束。运行 `dsh-doctor ui` 可重新启动。',
  staleAddress: '此地址不完整或已失效。请打开 `dsh-doctor ui` 输出的地址。',
  useTerminal: '你可以在终端中检查并修复 Harness：',
  findRepairs: '查找修复方案',
  fullCheck: '全面检查',
  start: '启动 Harness',
  openHarness: '打开 Harness',
  restart: '重启 Harness',
  restartQuestion: '要重启 Harness 吗？',
  restartWarning: '正在运行的任务会被中止。Doctor 会先确认 Harness 能够再次启动。用 dsh 启动的 Harness 随后会转入后台，由 Doctor 负责重启和修复，直到运行 `dsh-doctor stop`。',
  restartNow: '立即重启',
  restartLost: 'Harness 未能恢复运行。运行 `dsh-doctor status` 可查看原因。',
  working: {
    check: '正在用文件副本试启动…',
    plan: '正在确定要做的更改…',
    apply: '正在更改并验证…',
    diff: '正在与检查点对比…',
    checkpoint: '正在试启动，随后保存检查点…',
    probe: '正在等待模型响应…',
    start: '正在启动 Harness…',
    restart: '正在重启，页面将自动刷新…',
  },

  reviewRepairs: '确认修复方案',
  reviewRollback: '确认回滚内容',
  reviewEnable: (plugin) => `重新启用 ${plugin}`,
  applyRepairs: (count) => `执行 ${count} 项修复`,
  confirmRollback: '确认回滚',
  confirmEnable: '确认',
  cause: (title) => `原因：${title}`,
  irreversible: '无法撤销',
  done: (title) => `已完成：${title}`,
  undo: '撤销',
  checkAgain: '重新检查',
  fileStatus: { added: '新增', removed: '删除', changed: '修改' },
  absent: '无',

  findings: '诊断结果',
  severity: { error: '错误', warning: '警告', info: '提示' },
  notes: (count) => `${count} 条提示`,
  evidence: '原始输出',
  inTerminal: '在终端中修复',

  model: '模型',
  probeHint: '用你的密钥发送一个极小的请求，不计入任何会话。',
  probe: '测试模型',
  probeAgain: '重新测试模型',

  plugins: '插件',
  noLivePlugins: 'Harness 运行时，这里会显示插件状态。',
  shippedPlugins: (count) => `另有 ${count} 个 Harness 自带的插件`,
  phase: { active: '运行中', pending: '等待中', loading: '加载中', unloading: '卸载中', failed: '失败', off: '已停用', idle: '未加载' },

  switchedOff: 'Doctor 停用的插件',
  switchOn: '重新启用',
  switchOff: '停用',
  reviewSwitchOff: '停用插件',
  blankPageHint: '如果 Harness 页面显示“Failed to load plugins”，请停用其中指出的插件。',

  checkpoints: '检查点',
  checkpointHint: '已保存的配置副本，可随时回滚。',
  saveCheckpoint: '保存检查点',
  olderCheckpoints: (count) => `${count} 个更早的检查点`,
  kind: { healthy: '健康', 'pre-repair': '更改之前', manual: '未通过验证' },
  pinned: '始终保留',
  compare: '对比',
  changedSince: '此检查点之后的改动：',
  unchanged: '此检查点之后没有任何改动。',
  rollBack: '回滚',

  promptFailed: '本次请求未能完成',
  explaining: 'Doctor 正在查找原因…',
  unexplained: 'Doctor 暂时无法判断原因。请打开诊断，进行全面检查或测试模型。',
}

export const strings = { en, zh }

/** The tags for `lang` attributes and dates. */
export const tags = { en: 'en', zh: 'zh-CN' }

/**
 * The first of the wanted languages that the pages speak.
 * @param {readonly (string | null | undefined)[]} wanted
 * @returns {Language}
 */
export function chooseLanguage(wanted) {
  const spoken = wanted.map((tag) => tag?.toLowerCase().split(/[-_]/)[0]).find((code) => code === 'en' || code === 'zh')
  return spoken ?? 'en'
}
