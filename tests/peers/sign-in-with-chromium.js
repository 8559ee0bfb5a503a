// Takes an address, Chromium's path and its flags. Logs in on oidc-provider's pages, allows access, and prints the
// page that the browser ends on.

import { chromium } from 'playwright-core';

const [address, executablePath, ...args] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args });
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(80_000);
  await page.goto(address);
  await page.fill('[name=login]', 'ada');
  await page.fill('[name=password]', 'any password');
  await page.getByRole('button', { name: 'Sign-in' }).click();
  await page.getByRole('button', { name: 'Continue' }).click();
  await page.waitForURL('**/callback*');
  console.log(await page.innerText('body'));
} finally {
  await browser.close();
}
