import assert from "node:assert/strict";
import { test } from "node:test";

import { sendLastCheckpoints } from "../../extension/background/queue.js";
import { COLLECTOR, onResult } from "./rig.js";

test("only the checkpoints of a closing browser go straight out, on a stream of their own", (t) => {
  const fetch = t.mock.method(globalThis, "fetch", async () => Response.json({ stored: 1 }));
  const rig = onResult();
  rig.wait(2000);
  sendLastCheckpoints(rig.sent);
  assert.equal(fetch.mock.callCount(), 0);

  rig.close(1, "browser");
  sendLastCheckpoints(rig.sent);
  const [address, { body, keepalive }] = fetch.mock.calls[0].arguments;
  const { stream, events } = JSON.parse(body);
  assert.deepEqual([address, keepalive], [`${COLLECTOR}/api/v1/events`, true]);
  assert.notEqual(stream, rig.sent[0].stream);
  assert.deepEqual(
    events.map(({ seq, data }) => [seq, data.exit, data.attention_ms]),
    [[1, "closed_browser", 2000]],
  );
});
