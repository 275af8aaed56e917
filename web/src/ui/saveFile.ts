export function saveFile(content: Blob, extension: string): void {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000);
  const link = document.createElement("a");
  link.download = `db-mcp_${local.toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "_")}.${extension}`;
  link.href = URL.createObjectURL(content);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
