// Does one server's main job through the official TypeScript SDK, which also
// checks each structured result against the tool's output schema.
//
// Usage: node main-jobs.js SERVER BINARY
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [server, command] = process.argv.slice(2);

// session runs a job against the server. The person ticks every box.
async function session(env, job) {
  const client = new Client({ name: "main-jobs", version: "1" }, { capabilities: { elicitation: {} } });
  const questions = [];
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    questions.push(params.message);
    const boxes = Object.entries(params.requestedSchema.properties).filter(([, field]) => field.type === "boolean");
    assert.ok(boxes.every(([, box]) => box.default === false), "a box starts ticked");
    return { action: "accept", content: Object.fromEntries(boxes.map(([name]) => [name, true])) };
  });
  await client.connect(new StdioClientTransport({ command, env }));
  await client.listTools();
  const raw = async (name, args = {}) => {
    const result = await client.callTool({ name, arguments: args }, undefined, { onprogress() {} });
    assert.ok(!result.isError, `${name}: ${JSON.stringify(result.content)}`);
    return result.content;
  };
  const call = async (name, args) => JSON.parse((await raw(name, args)).find((block) => block.type === "text").text);
  const pictures = async (name, args) => (await raw(name, args)).filter((block) => block.type === "image").length;
  try {
    await job({ client, call, pictures, questions });
  } finally {
    await client.close();
  }
}

async function draw({ client, call, pictures }) {
  const { contents } = await client.readResource({ uri: "lineus://examples/one_line_cat" });
  assert.equal(await pictures("preview_scene", { scene: JSON.parse(contents[0].text) }), 2);
  const { job_id } = await call("draw_svg", { svg: '<svg viewBox="0 0 9 9"><path d="M1 1H8V8Z" stroke="black" fill="none"/></svg>' });
  assert.equal((await call("get_job", { job_id, wait_s: 40 })).state, "done");
}

async function scanDirectly({ call, pictures }) {
  const [project] = await call("scanner_projects");
  await call("scanner_launch_scan", { project_name: project.projectName, project_uuid: project.projectUUID, scan_mode: "STD_L0" });
  const { scan } = await call("scanner_wait_for_scan");
  const saved = await call("scanner_download_scanfile", { scan_file_id: scan.scanFileId });
  assert.equal(statSync(saved.path).size, saved.bytes);
  assert.equal(await pictures("scanner_download_preview", { scan_uuid: scan.scanUUID }), 1);
}

async function scanThroughBridge({ client, call, pictures, questions }) {
  assert.equal((await client.listPrompts()).prompts.length, 2);
  const { project_id } = await call("scanner_create_project", { name: "barn" });
  const { job_id, permission } = await call("scanner_start_scan", { project_id, mode: "STD_L0" });
  assert.equal(permission, "given in the chat");
  assert.equal(questions.length, 1);
  const { job } = await call("scanner_wait_for_job", { job_id });
  assert.equal(job.state, "succeeded");
  assert.equal(await pictures("scanner_preview", { scan_id: job.result.scan_id }), 1);
}

async function type({ call, pictures, questions }) {
  await call("app_open", { app: "Notes" });
  await call("keyboard_type", { text: "Grüße" });
  assert.equal(questions.length, 2);
  assert.equal((await call("find_text", { text: "Grüße" })).matches.length, 1);
  assert.equal(await pictures("screenshot"), 1);
}

const quick = { SCANNER_SIM_SPEED: "100", SCANNER_SIM_DENSITY: "0.1" };
const jobs = {
  lineus: [[{ LINEUS_MOCK: "1" }, draw]],
  trimblex9: [
    [{ ...quick, SCANNER_MOCK: "1", SCANNER_ALLOW_ACTUATION: "1" }, scanDirectly],
    [{ ...quick, SCANNER_MOCK: "bridge" }, scanThroughBridge],
  ],
  hands: [[{ HANDS_DRIVER: "fake", HANDS_SECURITY__PROFILE: "strict", HANDS_SECURITY__CONFIRMATION: "chat" }, type]],
};
for (const [env, job] of jobs[server]) {
  await session(env, job);
}
