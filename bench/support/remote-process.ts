const exported = await import(process.argv[2]);

process.on('disconnect', () => process.exit());
process.on('message', async ({ name, args }) => process.send({ result: await exported[name](...args) }));
process.send('ready');
