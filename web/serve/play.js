// A page that has no script of its own loads this one.

import { start } from './coopkit.js';

start();
