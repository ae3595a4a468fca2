// The browser tests share one process, one browser and their recordings.
import { after } from "node:test";
import { browser } from "./browser";
import "./page.test";
import "./step.test";
import "./views.test";

after(() => browser.close());
