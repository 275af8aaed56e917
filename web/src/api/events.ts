/** The server's events, which are each an `event` line and a `data` line of JSON. A lost connection ends them. */
export async function* readEvents(body: ReadableStream<BufferSource>) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (;;) {
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    if (value === undefined) return;
    const frames = (unread + value).split("\n\n");
    unread = frames.pop() ?? "";
    for (const frame of frames) {
      const lines = frame.split("\n");
      const field = (name: string) => lines.find((line) => line.startsWith(name))?.slice(name.length);
      const [event, data] = [field("event:"), field("data:")];
      if (event && data) yield { event: event.trim(), data: JSON.parse(data) };
    }
  }
}
